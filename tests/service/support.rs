//! Ways to call the service, and to compare what it says.

use std::io::{BufRead, BufReader};
use std::process::{Child, Command, Stdio};
use std::sync::LazyLock;

use conjugate_api::Api;
use conjugate_api::{Context, Limits};
use rand::SeedableRng;
use serde_json::Value;

pub type Random = rand_pcg::Pcg64;

pub static API: LazyLock<Api> = LazyLock::new(Api::new);
pub static SPEC: LazyLock<Value> = LazyLock::new(|| serde_json::to_value(API.spec()).unwrap());

pub fn random(seed: u64) -> Random {
    Random::seed_from_u64(seed)
}

/// The reply's bytes or the problem, with no server. `target` follows `/v1/` and may have a query.
pub fn call(target: &str, body: impl Into<Vec<u8>>) -> Result<Vec<u8>, Value> {
    call_under(&Context::default(), target, body)
}

/// Whether an operation refines its answer until it is accurate, so that only the limit on work bounds its time.
pub fn is_adaptive(path: &str) -> bool {
    path.ends_with("/aggregate") || path.ends_with("/aggregate/plot")
}

/// The context for a random request, which keeps a hard total loss short enough for a test.
pub fn context_for_random(path: &str) -> Context {
    let work = if is_adaptive(path) { 1_200_000 } else { Limits::DEFAULT.work };
    Context::new(Limits { work, ..Limits::DEFAULT })
}

pub fn call_under(context: &Context, target: &str, body: impl Into<Vec<u8>>) -> Result<Vec<u8>, Value> {
    let (path, query) = target.split_once('?').unwrap_or((target, ""));
    let route = API.routes.iter().find(|route| route.path[4..] == *path).expect(path);
    let reply = route.call(query, body.into(), context);
    reply.map(|reply| reply.into_bytes()).map_err(|problem| serde_json::to_value(problem).unwrap())
}

#[track_caller]
pub fn answer(target: &str, body: impl ToString) -> Value {
    let body = body.to_string();
    match call(target, &*body) {
        Ok(reply) => serde_json::from_slice(&reply).unwrap(),
        Err(problem) => panic!("{target} {body:.2000}\n{problem}"),
    }
}

#[track_caller]
pub fn refusal(target: &str, body: impl ToString) -> Value {
    call(target, body.to_string())
        .map(|reply| String::from_utf8_lossy(&reply).into_owned())
        .expect_err(target)
}

#[track_caller]
pub fn number(value: &Value) -> f64 {
    value.as_f64().unwrap_or_else(|| panic!("{value} is not a number"))
}

#[track_caller]
pub fn numbers(list: &Value) -> Vec<f64> {
    items(list).iter().map(number).collect()
}

#[track_caller]
pub fn items(list: &Value) -> &[Value] {
    list.as_array().unwrap_or_else(|| panic!("{list} is not a list"))
}

/// Asserts a relative error.
#[track_caller]
pub fn close(got: &Value, want: f64, tolerance: f64) {
    assert!((number(got) - want).abs() <= tolerance * want.abs(), "{got} is not {want} to {tolerance:e}");
}

/// Asserts that two values have one shape, and numbers that agree to a relative error.
#[track_caller]
pub fn alike(got: &Value, want: &Value, tolerance: f64) {
    match (got, want) {
        (Value::Object(own), Value::Object(other)) if own.len() == other.len() => {
            other.iter().for_each(|(name, want)| alike(&got[name], want, tolerance));
        }
        (Value::Array(own), Value::Array(other)) if own.len() == other.len() => {
            own.iter().zip(other).for_each(|(got, want)| alike(got, want, tolerance));
        }
        (Value::Number(_), Value::Number(_)) => close(got, number(want), tolerance),
        _ => assert_eq!(got, want),
    }
}

/// `base` with the fields of `more`.
pub fn with(base: &Value, more: Value) -> Value {
    let mut joined = base.clone();
    more.as_object().unwrap().iter().for_each(|(name, value)| joined[name] = value.clone());
    joined
}

/// An operation's example from the spec: its target, with any query, and its body.
pub fn example(path: &str) -> (String, String) {
    let operation = &SPEC["paths"][path]["post"];
    let content = &operation["requestBody"]["content"];
    let Some(table) = content["text/csv"]["example"].as_str() else {
        return (path[4..].into(), content["application/json"]["example"].to_string());
    };
    let given = items(&operation["parameters"]).iter().filter(|parameter| !parameter["example"].is_null());
    let query: Vec<_> = given
        .map(|parameter| format!("{}={}", parameter["name"], parameter["example"]).replace('"', ""))
        .collect();
    (format!("{}?{}", &path[4..], query.join("&")), table.into())
}

/// All the text in a figure.
pub fn texts(svg: &roxmltree::Document) -> Vec<String> {
    svg.descendants().filter(|node| node.is_text()).filter_map(|node| node.text()).map(String::from).collect()
}

/// A validator for a schema that may refer to the spec's components.
pub fn validator(schema: &Value) -> jsonschema::Validator {
    let (mut used, mut pending) = (serde_json::Map::new(), vec![schema.to_string()]);
    while let Some(text) = pending.pop() {
        for name in text.split("#/components/schemas/").skip(1).filter_map(|rest| rest.split('"').next()) {
            let mut component = SPEC["components"]["schemas"][name].clone();
            // The spec lets a reply gain fields; here each must be declared.
            if component.get("properties").is_some() {
                component["additionalProperties"] = false.into();
            }
            if used.insert(name.into(), component).is_none() {
                pending.push(used[name].to_string());
            }
        }
    }
    jsonschema::validator_for(&with(schema, serde_json::json!({ "components": { "schemas": used } })))
        .unwrap()
}

/// The real program, on a free port.
pub struct Server {
    child: Child,
    pub address: String,
}

impl Server {
    pub fn start(flags: &[&str]) -> Self {
        let mut command = Command::new(env!("CARGO_BIN_EXE_conjugate"));
        let mut child =
            command.args(["--listen", "127.0.0.1:0"]).args(flags).stdout(Stdio::piped()).spawn().unwrap();
        let mut log = BufReader::new(child.stdout.take().unwrap()).lines();
        let first: Value = serde_json::from_str(&log.next().unwrap().unwrap()).unwrap();
        std::thread::spawn(move || log.count());
        Self { child, address: first["address"].as_str().unwrap().into() }
    }

    pub fn send(&self, method: &str, path: &str, headers: &[(&str, &str)], body: &[u8]) -> Response {
        send(&self.address, method, path, headers, body)
    }
}

impl Drop for Server {
    fn drop(&mut self) {
        self.child.kill().ok();
        self.child.wait().ok();
    }
}

pub struct Response {
    pub status: u16,
    headers: ureq::http::HeaderMap,
    pub body: Vec<u8>,
}

impl Response {
    pub fn header(&self, name: &str) -> Option<&str> {
        self.headers.get(name).map(|value| value.to_str().unwrap())
    }

    pub fn json(&self) -> Value {
        serde_json::from_slice(&self.body).unwrap()
    }

    pub fn text(&self) -> &str {
        str::from_utf8(&self.body).unwrap()
    }
}

pub fn send(address: &str, method: &str, path: &str, headers: &[(&str, &str)], body: &[u8]) -> Response {
    let agent = ureq::Agent::config_builder()
        .http_status_as_error(false)
        .max_redirects(0)
        .proxy(None)
        .build()
        .new_agent();
    let request = ureq::http::Request::builder().method(method).uri(format!("http://{address}{path}"));
    let request = headers.iter().fold(request, |request, (name, value)| request.header(*name, *value));
    let response = if method == "POST" {
        agent.run(request.body(body).unwrap())
    } else {
        agent.run(request.body(()).unwrap())
    };
    let (head, body) = response.unwrap().into_parts();
    Response {
        status: head.status.as_u16(),
        headers: head.headers,
        body: body.into_with_config().read_to_vec().unwrap(),
    }
}
