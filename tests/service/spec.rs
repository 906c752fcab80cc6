//! The spec is the committed one, suits generated clients, and describes real replies.

use serde_json::{Value, json};

use crate::support::{API, SPEC, Server, example, items, validator};

#[test]
fn the_committed_and_served_specs_are_the_generated_one() {
    let committed: Value = serde_json::from_str(include_str!("../../openapi/openapi.json")).unwrap();
    assert!(committed == *SPEC, "run `cargo run -- openapi > openapi/openapi.json`");
    assert!(Server::start(&[]).send("GET", "/openapi.json", &[], b"").json() == *SPEC);
}

#[test]
fn every_example_works_and_every_reply_is_on_the_spec() {
    let server = Server::start(&[]);
    let problem = validator(&json!({ "$ref": "#/components/schemas/Problem" }));
    for path in API.paths() {
        let (operation, (target, body)) = (&SPEC["paths"][path]["post"], example(path));
        if let Some(schema) = operation.pointer("/requestBody/content/application~1json/schema") {
            validator(schema).validate(&serde_json::from_str(&body).unwrap()).unwrap();
        }
        let response = server.send("POST", &format!("/v1/{target}"), &[], body.as_bytes());
        assert_eq!(response.status, 200, "{path}: {}", response.text());
        let declared = &operation["responses"]["200"]["content"][response.header("content-type").unwrap()];
        if declared["schema"].get("$ref").is_some() {
            validator(&declared["schema"])
                .validate(&response.json())
                .map_err(|error| format!("{path}: {error}"))
                .unwrap();
        }
        assert!(declared.is_object(), "{path}");
        let refused = server.send("POST", path, &[], b"{");
        assert!(
            operation["responses"].get(refused.status.to_string()).is_some() && refused.status >= 400,
            "{path}"
        );
        problem.validate(&refused.json()).unwrap();
    }
    let catalogue = server.send("GET", "/v1/pairs", &[], b"").json();
    validator(&json!({ "$ref": "#/components/schemas/Catalogue" })).validate(&catalogue).unwrap();
    assert_eq!(items(&catalogue["pairs"]).len(), 15);
}

#[test]
fn schemas_are_flat_named_and_described() {
    for (name, schema) in SPEC["components"]["schemas"].as_object().unwrap() {
        assert!(schema["description"].is_string(), "{name} has no description");
        let text = schema.to_string();
        assert!(
            !["\"allOf\"", "\"anyOf\"", "\"prefixItems\"", "\"default\":", "Absent"]
                .iter()
                .any(|word| text.contains(word)),
            "{name}"
        );
        for (field, own) in schema["properties"].as_object().into_iter().flatten() {
            assert!(own["description"].is_string(), "{name}.{field} has no description");
            assert!(own.get("properties").is_none(), "{name}.{field} is an object without a name");
            let options = own["oneOf"].as_array().map_or(&[][..], Vec::as_slice);
            assert!(
                options.is_empty() || options.len() == 2 && options[1] == json!({ "type": "null" }),
                "{name}.{field} is a union"
            );
        }
    }
}

#[test]
fn a_pair_has_only_its_own_fields() {
    let fields = |pair: &str| &SPEC["components"]["schemas"][format!("UpdateRequest_{pair}")]["properties"];
    assert!(fields("GammaPoisson").get("likelihood").is_none());
    assert_eq!(
        fields("NormalNormal")["likelihood"]["oneOf"],
        json!([{ "$ref": "#/components/schemas/KnownSpread" }, { "type": "null" }])
    );
}
