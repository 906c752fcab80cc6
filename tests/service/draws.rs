//! Seeded draws follow their distributions, and layers and tail values agree with an independent simulation.

use serde_json::{Value, json};

use crate::models::{models, scalar_models};
use crate::support::{answer, close, items, number, numbers, random, with};

const DRAWS: usize = 20_000;

/// Asserts that a sample's mean is within 4.5 standard errors of `want`.
#[track_caller]
pub fn within_noise(sample: impl Iterator<Item = f64>, want: f64, what: &str) {
    let sample: Vec<f64> = sample.collect();
    let (count, mean) = (sample.len() as f64, sample.iter().sum::<f64>() / sample.len() as f64);
    let error = sample.iter().map(|x| (x - mean).powi(2)).sum::<f64>().sqrt() / count;
    assert!((mean - want).abs() <= 4.5 * error + 1e-12, "{what}: {mean} ± {error} is not {want}");
}

#[test]
fn draws_follow_the_distribution_and_the_seed() {
    for model in models() {
        let asked = json!({ "draws": DRAWS, "quantiles": [0.05, 0.5, 0.9] });
        let (data, options) =
            (model.draw_risk(3, &mut random(1)), json!({ "summary": asked, "predictive": asked, "seed": 5 }));
        let request = model.request(with(&data, options));
        let ask = |request: &Value| {
            let reply = answer(&model.path("update"), request);
            reply.pointer("/categories/1").unwrap_or(&reply).clone()
        };
        let reply = ask(&request);
        assert_eq!(reply, ask(&request));
        assert_ne!(reply["summary"]["draws"], ask(&with(&request, json!({ "seed": 6 })))["summary"]["draws"]);
        for part in ["summary", "predictive"] {
            let points: Value =
                items(&reply[part]["quantiles"]).iter().map(|quantile| quantile["value"].clone()).collect();
            for point in items(
                &ask(&with(&request, json!({ "summary": null, "predictive": null, part: { "at": points } })))
                    [part]["at"],
            ) {
                let below = numbers(&reply[part]["draws"])
                    .into_iter()
                    .map(|draw| f64::from(draw <= number(&point["x"])));
                within_noise(below, number(&point["cdf"]), &format!("{} {part}", model.name));
            }
        }
    }
}

#[test]
fn draws_of_one_index_belong_together() {
    let prior = json!({ "mean": 0, "kappa": 4, "shape": 1.5, "scale": 1 });
    let reply =
        answer("normal-inverse-gamma/update", json!({ "prior": prior, "summary": { "draws": DRAWS } }));
    let pairs =
        numbers(&reply["summary"]["draws"]).into_iter().zip(numbers(&reply["variance_summary"]["draws"]));
    within_noise(
        pairs.map(|(mean, variance)| 4.0 * mean * mean / variance),
        1.0,
        "a squared standard normal",
    );

    let asked = json!({ "prior": { "alpha": [1, 2, 3] }, "future": { "trials": 9 }, "summary": { "draws": 5 }, "predictive": { "draws": 5 } });
    let reply = answer("dirichlet-multinomial/update", asked);
    for draw in 0..5 {
        let total = |part: &str| {
            items(&reply["categories"])
                .iter()
                .map(|category| number(&category[part]["draws"][draw]))
                .sum::<f64>()
                .into()
        };
        close(&total("summary"), 1.0, 1e-15);
        close(&total("predictive"), 9.0, 0.0);
    }
}

#[test]
fn layers_agree_with_simulation() {
    for model in scalar_models() {
        let mut random = random(2);
        let mut future: Vec<f64> = (0..5 * DRAWS)
            .map(|_| model.draw_value(&model.draw_parameter(&model.prior, &mut random), 1.0, &mut random))
            .collect();
        future.sort_by(f64::total_cmp);
        let (attachment, limit) =
            (future[3 * DRAWS] + 0.25, future[5 * DRAWS - 500] - future[3 * DRAWS] + 0.5);
        let request = model
            .request(json!({ "predictive": { "layers": [{ "attachment": attachment, "limit": limit }] } }));
        let layer = &answer(&model.path("update"), request)["predictive"]["layers"][0];
        within_noise(
            future.iter().map(|x| (x - attachment).clamp(0.0, limit)),
            number(&layer["expected"]),
            &model.name,
        );
        within_noise(
            future.iter().map(|&x| f64::from(x > attachment)),
            number(&layer["probability"]),
            &model.name,
        );
    }
}
