//! Refusals: each names its field, the value seen and what is required.

use serde_json::json;

use crate::support::{Server, refusal};

#[test]
fn a_whole_error_reply() {
    let body = br#"{"prior": {"shape": 2, "rate": 1}, "observations": {"events": [1, -5]}}"#;
    let response = Server::start(&[]).send("POST", "/v1/gamma-poisson/update", &[], body);
    assert_eq!((response.status, response.header("content-type")), (422, Some("application/problem+json")));
    let want = json!({
        "type": "about:blank",
        "title": "Unprocessable Entity",
        "status": 422,
        "detail": "/observations/events/1: `events` is -5 but must be 0 or more",
        "code": "invalid_request",
        "errors": [{ "pointer": "/observations/events/1", "message": "`events` is -5 but must be 0 or more" }],
    });
    assert_eq!(response.json(), want);
}

/// `tests/service/errors.txt` has a request on one line, and its code, pointer and message on the next.
#[test]
fn each_fault_has_its_message() {
    let lines: Vec<&str> = include_str!("errors.txt").lines().filter(|line| !line.is_empty()).collect();
    let mut faults = Vec::new();
    for case in lines.chunks(2) {
        let (target, body) = case[0].split_once(' ').unwrap_or((case[0], ""));
        let problem = refusal(target, body.replace("\\n", "\n"));
        let [code, pointer, message] =
            [&problem["code"], &problem["errors"][0]["pointer"], &problem["errors"][0]["message"]]
                .map(|text| text.as_str().unwrap());
        let got = format!("  {code} at {pointer}: {message}");
        faults.extend((got != case[1]).then(|| format!("{}\n{got}", case[0])));
    }
    assert!(lines.len() > 100 && faults.is_empty(), "{}", faults.join("\n"));
}

#[test]
fn a_list_is_refused_at_one_item_past_its_limit() {
    let request = |count: usize| {
        json!({ "prior": { "shape": 2, "rate": 1 }, "summary": { "at": vec![1; count] } }).to_string()
    };
    assert!(crate::support::call("gamma-poisson/update", request(1000)).is_ok());
    let problem = refusal("gamma-poisson/update", request(1001));
    assert_eq!(
        (&problem["code"], &problem["errors"][0]["pointer"]),
        (&json!("limit_exceeded"), &json!("/summary/at"))
    );
}

#[test]
fn work_is_bounded_by_the_product_of_what_is_asked() {
    let prior = vec![json!({ "weight": 1, "parameters": { "alpha": 2, "beta": 3 } }); 100];
    let body = json!({ "prior": prior, "future": { "trials": 1e7 }, "predictive": { "quantiles": vec![0.5; 1000] } });
    assert_eq!(refusal("beta-binomial/mixture", body)["code"], "limit_exceeded");
}

#[test]
fn a_fault_deep_in_a_long_list_has_its_own_index() {
    let mut rows = vec![json!({ "totals": { "events": 1, "exposure": 1 } }); 20_000];
    rows[17_123]["totals"]["events"] = "1".into();
    let problem = refusal("gamma-poisson/batch", json!({ "prior": { "shape": 1, "rate": 1 }, "rows": rows }));
    assert_eq!(problem["errors"][0]["pointer"], "/rows/17123/totals/events");
}

#[test]
fn a_fit_is_bounded_by_its_rows_times_its_categories() {
    let server = Server::start(&["--max-work", "9"]);
    let code = |rows: usize| {
        let body = json!({ "rows": vec![json!({ "totals": { "counts": [3, 1, 2] } }); rows] }).to_string();
        server.send("POST", "/v1/dirichlet-multinomial/fit", &[], body.as_bytes()).json()["code"].clone()
    };
    assert_eq!([code(3), code(4)], [json!(null), json!("limit_exceeded")]);
}
