//! A reply says the same in every format.

use std::io::Cursor;
use std::sync::Arc;

use arrow_array::cast::AsArray;
use arrow_array::types::{Date32Type, Float64Type, Int64Type};
use arrow_array::{Array, Date32Array, Int8Array, Int32Array, RecordBatch};
use arrow_ipc::reader::StreamReader;
use arrow_schema::{DataType, SchemaRef};
use calamine::{Data, Reader, Xlsx};
use parquet::arrow::arrow_reader::ParquetRecordBatchReaderBuilder;
use serde_json::{Map, Value, json};

use super::GIVEN;
use super::files::*;
use crate::support::{API, Server, answer, call, example, items};

/// A reply's header and rows, and the facts that it carries.
#[derive(Debug, PartialEq)]
struct Read {
    names: Vec<String>,
    rows: Vec<Vec<Value>>,
    facts: Map<String, Value>,
}

fn cell(array: &dyn Array, row: usize) -> Value {
    match array.data_type() {
        _ if array.is_null(row) => Value::Null,
        DataType::Utf8 => array.as_string::<i32>().value(row).into(),
        DataType::Int64 => array.as_primitive::<Int64Type>().value(row).into(),
        DataType::Date32 => json!({ "days": array.as_primitive::<Date32Type>().value(row) }),
        _ => array.as_primitive::<Float64Type>().value(row).into(),
    }
}

fn of_batches(schema: &SchemaRef, batches: impl Iterator<Item = RecordBatch>) -> Read {
    let rows = |batch: RecordBatch| {
        (0..batch.num_rows()).map(move |row| batch.columns().iter().map(|array| cell(array, row)).collect())
    };
    let facts =
        schema.metadata().iter().map(|(name, json)| (name.clone(), serde_json::from_str(json).unwrap()));
    Read {
        names: schema.fields().iter().map(|field| field.name().clone()).collect(),
        rows: batches.flat_map(rows).collect(),
        facts: facts.collect(),
    }
}

fn read(target: &str, format: &str, body: &[u8]) -> Read {
    let reply = call(&format!("{target}&format={format}"), body).unwrap();
    if format == "arrow" {
        let reader = StreamReader::try_new(&reply[..], None).unwrap();
        return of_batches(&reader.schema(), reader.map(Result::unwrap));
    }
    if format == "parquet" {
        let builder = ParquetRecordBatchReaderBuilder::try_new(bytes::Bytes::from(reply)).unwrap();
        return of_batches(&builder.schema().clone(), builder.build().unwrap().map(Result::unwrap));
    }
    let mut workbook = Xlsx::new(Cursor::new(reply)).unwrap();
    let value = |cell: &Data| match cell {
        Data::Empty => Value::Null,
        Data::Float(number) => json!(number),
        Data::Bool(flag) => json!(flag),
        other => json!(other.to_string()),
    };
    let risks = workbook.worksheet_range("Risks").unwrap();
    let summary = workbook.worksheet_range("Summary").unwrap();
    Read {
        names: risks.headers().unwrap(),
        rows: risks.rows().skip(1).map(|row| row.iter().map(value).collect()).collect(),
        facts: summary.rows().map(|row| (row[0].to_string(), value(&row[1]))).collect(),
    }
}

/// The value in a JSON group that a column stands for.
fn in_json<'a>(group: &'a Value, column: &str) -> &'a Value {
    let pointers = match column.split_once('_') {
        Some(("totals", name)) => vec![format!("/totals/{name}")],
        Some(("posterior", name)) => vec![format!("/result/posterior/{name}")],
        _ => ["/result", "/totals", "/result/posterior", ""].map(|place| format!("{place}/{column}")).into(),
    };
    pointers.iter().find_map(|pointer| group.pointer(pointer)).unwrap_or(&Value::Null)
}

#[test]
fn every_route_gives_the_numbers_of_its_json_in_every_format() {
    for path in API.paths().filter(|path| path.ends_with("/portfolio")) {
        let (target, table) = example(path);
        let json = answer(&target, &table);
        let csv = String::from_utf8(call(&format!("{target}&format=csv"), &*table).unwrap()).unwrap();
        for format in ["arrow", "parquet", "xlsx"] {
            let Read { names, rows, facts } = read(&target, format, table.as_bytes());
            assert_eq!(Some(&*names.join(",")), csv.lines().next());
            assert_eq!(rows.len(), items(&json["groups"]).len());
            for (row, group) in rows.iter().zip(items(&json["groups"])) {
                assert_eq!(row[0], group["key"][0]);
                for (name, value) in names.iter().zip(row).skip(1) {
                    assert_eq!(value, in_json(group, name), "{path} {format} {name}");
                }
            }
            assert_eq!(facts["balance"], json["balance"]);
            for (name, value) in json["prior"].as_object().into_iter().flatten() {
                let carried =
                    if format == "xlsx" { &facts[&format!("prior.{name}")] } else { &facts["prior"][name] };
                assert_eq!(carried, value);
            }
        }
    }
}

#[test]
fn a_long_reply_has_every_risk_in_order() {
    let lines = (0..40_000).map(|risk| format!("P{risk},{},{}\n", risk % 5, 1 + risk % 89));
    let table = format!("fleet,claims,years\n{}", lines.collect::<String>());
    let estimate = |risk: i32| f64::from(2 + risk % 5) / f64::from(11 + risk % 89);
    for format in ["arrow", "parquet", "xlsx"] {
        let target = format!("{GIVEN}&by=fleet&keep=claims&fields=estimate");
        let want = (0..40_000).map(|risk| {
            vec![json!(format!("P{risk}")), json!((risk % 5).to_string()), json!(estimate(risk))]
        });
        assert!(read(&target, format, table.as_bytes()).rows.into_iter().eq(want), "{format}");
    }
}

#[test]
fn text_stays_text_and_skipped_lines_are_listed() {
    let table = b"fleet,claims,years\n007,1,2\n=1+1,3,4\nbad,x,1\n";
    for format in ["arrow", "parquet", "xlsx"] {
        let Read { rows, facts, .. } =
            read(&format!("{GIVEN}&by=fleet&invalid=skip&fields=events"), format, table);
        assert_eq!(json!(rows), json!([["007", 1.0], ["=1+1", 3.0]]));
        let reason =
            if format == "xlsx" { &facts["skipped.1.reason"] } else { &facts["skipped"][0]["reason"] };
        assert_eq!(reason, "unreadable");
    }
}

#[test]
fn keys_and_kept_columns_keep_their_types() {
    let [_, claims, years] = fleets();
    let book = batch(&[
        ("fleet", Arc::new(Int32Array::from(vec![5, 6, 5]))),
        ("start", Arc::new(Date32Array::from(vec![Some(1), None, Some(19_000)]))),
        claims,
        years,
    ]);
    for file in frames(&book) {
        let reply = read(&format!("{GIVEN}&by=fleet&keep=start,years&fields=events"), "parquet", &file);
        assert_eq!(json!(reply.rows), json!([[5, { "days": 19_000 }, 4.25, 3.0], [6, null, 1.5, 7.0]]));
    }
}

#[test]
fn kept_cells_come_from_the_last_line_that_is_used() {
    let table = "fleet,claims,years,z,\"a \"\"note\"\"\"\nA,1,2,x,first\nB,1,2,y,\nA,2,0,z,\"late, \"\"claim\"\"\"\nB,bad,1,w,no\n";
    let query = "&invalid=skip&keep=z,a%20note";
    let reply = send(query, table.as_bytes()).unwrap();
    assert_eq!(reply["groups"][0]["kept"], json!({ "z": "z", "a \"note\"": "late, \"claim\"" }));
    assert_eq!(reply["groups"][1]["kept"], json!({ "z": "y", "a \"note\"": "" }));
    let columns = read(&format!("{GIVEN}&by=fleet{query}&fields=z,events"), "arrow", table.as_bytes());
    assert_eq!(columns.names, ["fleet", "kept_z", "a \"note\"", "z", "events"]);
}

#[test]
fn a_hierarchy_keeps_each_risk_s_own_cells() {
    let table =
        "zone,fleet,value,weight,note\nN,a,1,2,1\nS,c,5,3,2\nN,b,2,2,3\nS,d,9,1,4\nN,a,2,5,5\nS,c,7,1,6\n";
    let reply = answer("credibility/portfolio?by=zone,fleet&keep=note", table);
    let kept: Value =
        items(&reply["groups"]).iter().map(|risk| json!([risk["key"][1], risk["kept"]["note"]])).collect();
    assert_eq!(kept, json!([["a", "5"], ["c", "6"], ["b", "3"], ["d", "4"]]));
}

#[test]
fn fields_must_name_results() {
    let refused =
        |query, words| assert_problem(send(query, b"fleet,claims,years\nA,1,2"), "invalid_request", words);
    refused("&format=csv&fields=estimat", &["did you mean `estimate`"]);
    refused("&format=csv&fields=z,z", &["twice"]);
    refused("&fields=z", &["set `format`"]);
}

#[test]
fn a_book_too_long_for_a_sheet_is_refused() {
    let book = batch(&[("claims", Arc::new(Int8Array::from(vec![0; 1 << 20])))]);
    let target = "gamma-poisson/portfolio?events=claims&exposure=1&format=xlsx&summaries=keep";
    let outcome = call(target, stream(&[book], ipc_options(None)));
    assert_problem(outcome.map(|_| Value::Null), "limit_exceeded", &["1048576 risks", "1048575"]);
}

#[test]
fn accept_chooses_unless_the_format_is_set() {
    let server = Server::start(&[]);
    let send = |query: &str, accept: &str| {
        server.send("POST", &format!("/v1/{GIVEN}{query}"), &[("accept", accept)], b"claims,years\n1,2")
    };
    for (query, accept, media_type) in [
        ("", "*/*", "application/json"),
        ("", "text/html", "application/json"),
        ("", "text/csv, application/json", "application/json"),
        ("", "text/csv;q=0.5, */*", "application/json"),
        ("", "text/csv;q=0", "application/json"),
        ("", "*/*, Text/CSV", "text/csv; charset=utf-8"),
        ("", "application/json;q=0.9, application/vnd.apache.parquet", "application/vnd.apache.parquet"),
        ("&format=arrow", "text/csv", "application/vnd.apache.arrow.stream"),
    ] {
        assert_eq!(send(query, accept).header("content-type"), Some(media_type), "{accept}");
    }
    let summary: Value = serde_json::from_str(send("", "text/csv").header("x-summary").unwrap()).unwrap();
    assert_eq!(summary["prior"], json!({ "shape": 2.0, "rate": 10.0, "scale": 0.1 }));
}

/// The book spans many pieces. It has numbers that repeat and numbers that do not, and keys that need quotes.
#[test]
fn a_long_book_has_its_numbers_and_its_errors_on_the_right_rows() {
    let has_no_data = |risk: usize| risk % 1000 == 129 || risk == 19_999;
    let mut table = String::from("id,events,exposure\n");
    for risk in 0..20_000 {
        let key = if risk % 7000 == 1 { format!("\"r,{risk}\"") } else { format!("r{risk}") };
        let events = if has_no_data(risk) { 0 } else { risk % 11 / 9 };
        let exposure = if has_no_data(risk) { 0.0 } else { 0.5 + (risk / 2 % 977) as f64 / 1000.0 };
        table += &format!("{key},{events},{exposure}\n");
    }
    let target = "gamma-poisson/portfolio?by=id&prior.preset=jeffreys";
    let json = answer(target, &table);
    let csv = call(&format!("{target}&format=csv"), &*table).unwrap();
    let lines: Vec<csv::StringRecord> = csv::Reader::from_reader(&csv[..]).into_records().flatten().collect();
    assert_eq!(lines.len(), 20_000);
    for format in ["arrow", "parquet"] {
        let Read { names, rows, .. } = read(target, format, table.as_bytes());
        assert_eq!(rows.len(), 20_000);
        for (risk, group) in items(&json["groups"]).iter().enumerate() {
            assert_eq!(group["error"].is_object(), has_no_data(risk));
            for ((name, value), text) in names.iter().zip(&rows[risk]).zip(&lines[risk]) {
                let expected = match &**name {
                    "id" => &group["key"][0],
                    "error" => &group["error"]["message"],
                    _ => in_json(group, name),
                };
                let in_csv = text.parse::<f64>().map_or_else(|_| json!(text), Value::from);
                assert_eq!(value, expected, "{format} {risk} {name}");
                assert_eq!(&if text.is_empty() { Value::Null } else { in_csv }, expected, "{risk} {name}");
            }
        }
    }
}
