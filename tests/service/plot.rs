//! Figures are well-formed SVG with the right words.

use serde_json::{Value, json};

use crate::models::models;
use crate::support::{API, call, example, texts};

/// The figure's text, once it is known to be XML with every coordinate on the page.
fn words(target: &str, body: Value) -> Vec<String> {
    let svg = String::from_utf8(call(target, body.to_string()).unwrap()).unwrap();
    let document = roxmltree::Document::parse(&svg).unwrap();
    assert!(document.descendants().all(|node| !["b", "script"].contains(&node.tag_name().name())));
    for path in document.descendants().filter_map(|node| node.attribute("d")) {
        let coordinates =
            path.split([' ', ',']).filter(|word| word.len() > 1).map(|word| word.parse::<f64>().unwrap());
        assert!(coordinates.into_iter().all(|coordinate| coordinate.abs() < 2000.0), "{target} {body}");
    }
    texts(&document)
}

#[test]
fn a_plot_names_its_axes_and_distributions() {
    let text = words(
        "gamma-poisson/plot",
        json!({ "prior": { "shape": 2, "rate": 10 }, "totals": { "events": 1, "exposure": 3 }, "level": 0.9 }),
    );
    for want in [
        "rate",
        "events",
        "Prior: Gamma(shape 2, rate 10)",
        "Posterior: Gamma(shape 3, rate 13)",
        "90% interval",
    ] {
        assert!(text.iter().any(|word| word == want), "{text:?} lacks {want}");
    }
}

#[test]
fn every_pair_is_drawn() {
    for model in models() {
        assert!(words(&model.path("plot"), model.request(json!({}))).contains(&"95% interval".into()));
        assert!(
            words(&model.path("sensitivity/plot"), model.request(json!({})))
                .iter()
                .any(|word| word.starts_with("strength x10"))
        );
    }
}

#[test]
fn ticks_tell_extreme_values_apart() {
    let needle =
        json!({ "prior": { "shape": 0.001, "rate": 0.001 }, "totals": { "events": 4e4, "exposure": 4e11 } });
    assert!(words("gamma-poisson/plot", needle).contains(&"1.010e-7".into()));
    assert!(
        words("inverse-gamma-exponential/plot", json!({ "prior": { "shape": 15, "scale": 1.7e8 } }))
            .contains(&"2e7".into())
    );
    assert!(
        words("beta-binomial/plot", json!({ "prior": { "preset": "jeffreys" } })).contains(&"1.0".into())
    );
}

#[test]
fn a_name_stays_text() {
    let alternatives = [json!({ "name": "<b>R&D</b>\u{1} $5 to $6", "prior": { "shape": 1, "rate": 1 } })];
    let text = words(
        "gamma-poisson/sensitivity/plot",
        json!({ "prior": { "shape": 2, "rate": 1 }, "alternatives": alternatives }),
    );
    assert!(text.iter().any(|word| word.starts_with("<b>R&D</b>  ＄5 to ＄6")), "{text:?}");
}

#[test]
fn a_posterior_that_would_be_a_spike_at_the_edge_gets_a_logarithmic_axis() {
    let far = [json!({ "name": "far", "prior": { "shape": 5000, "rate": 100 } })];
    let no_claims = json!({ "events": 0, "exposure": 500 });
    for (target, body, axis) in [
        ("inverse-gamma-exponential/plot", json!({ "prior": { "shape": 0.3, "scale": 1000 } }), "mean"),
        ("gamma-poisson/plot", json!({ "prior": { "shape": 0.05, "rate": 1 } }), "rate"),
        (
            "gamma-poisson/sensitivity/plot",
            json!({ "prior": { "shape": 0.5, "rate": 1 }, "totals": no_claims, "alternatives": far }),
            "rate",
        ),
    ] {
        let text = words(target, body);
        assert!(text.contains(&format!("{axis} (logarithmic scale)")), "{target}: {text:?}");
    }
    let own_ends = json!({ "prior": { "shape": 0.05, "rate": 1 }, "density": { "from": 0, "to": 2 } });
    assert!(words("gamma-poisson/plot", own_ends).contains(&"rate".into()));
}

#[test]
fn a_narrow_posterior_keeps_its_centre_in_the_legend() {
    let body = json!({ "prior": { "mean": 123_456.789, "sd": 0.001 }, "likelihood": { "sd": 1 } });
    assert!(
        words("normal-normal/plot", body).contains(&"Posterior: Normal(mean 123456.789, sd 0.001)".into())
    );
}

#[test]
fn a_total_loss_is_drawn_with_parameter_risk_and_without() {
    let paths: Vec<_> = API.paths().filter(|path| path.ends_with("/aggregate/plot")).collect();
    assert_eq!(paths.len(), 7);
    for path in paths {
        let (target, body) = example(path);
        let text = words(&target, body.parse().unwrap());
        for want in ["With parameter risk", "Without parameter risk", "total loss", "0.01", "0.1"] {
            assert!(text.iter().any(|word| word == want), "{text:?} lacks {want}");
        }
    }
}
