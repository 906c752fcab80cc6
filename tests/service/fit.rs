//! Fits recover the priors that books were simulated from.

use rand::RngExt;
use rand_distr::{Gamma, Poisson};
use serde_json::{Value, json};
use statrs::function::gamma::digamma;
use statrs::statistics::Statistics;

use crate::models::{Model, models};
use crate::support::{alike, answer, close, items, number, numbers, random};

fn fit(model: &Model, rows: &[Value], method: &str) -> Value {
    answer(&model.path("fit"), json!({ "likelihood": model.likelihood, "method": method, "rows": rows }))
}

fn flat(value: &Value) -> Vec<f64> {
    if value.is_array() { numbers(value) } else { vec![number(value)] }
}

#[test]
fn a_known_prior_is_recovered_within_its_standard_errors() {
    for mut model in models() {
        // Moments settle only where fourth moments exist.
        if model.prior.get("shape").is_some() && model.name != "gamma-poisson" {
            model.prior["shape"] = 9.into();
        }
        let mut random = random(7);
        let rows: Vec<Value> = (0..5000).map(|risk| model.draw_risk(2 + risk % 7, &mut random)).collect();
        let (ml, moments) = (fit(&model, &rows, "ml"), fit(&model, &rows, "moments"));
        assert!(number(&ml["log_likelihood"]) >= number(&moments["log_likelihood"]), "{}", model.name);
        for (name, truth) in model.prior.as_object().unwrap() {
            // A Pareto's minimum has no standard error, but is found more closely than 1%.
            let errors = ml["standard_errors"].get(name).map_or_else(|| vec![0.01 * number(truth)], flat);
            for (index, (truth, error)) in flat(truth).into_iter().zip(errors).enumerate() {
                let [by_ml, by_moments] =
                    [&ml, &moments].map(|fit| (flat(&fit["prior"][name])[index] - truth).abs() / error);
                assert!(
                    by_ml < 3.5 && by_moments < 7.0 && error < 0.1 * truth,
                    "{} {name}: {by_ml}, {by_moments} of {error}",
                    model.name
                );
            }
        }
    }
}

#[test]
fn spread_is_not_invented() {
    for model in models() {
        for seed in 0..3 {
            let mut random = random(seed);
            let theta = model.draw_parameter(&model.prior, &mut random);
            let rows: Vec<Value> = (0..2000).map(|_| model.draw_data(&theta, 3, &mut random)).collect();
            for method in ["ml", "moments"] {
                let fitted = fit(&model, &rows, method);
                if fitted["homogeneous"] == false {
                    // For any pair, z is the share of the prior's variance that the posterior means have.
                    let rated = answer(
                        &model.path("batch"),
                        json!({ "prior": fitted["prior"], "likelihood": model.likelihood, "rows": rows }),
                    );
                    let figure = |name: &str| -> Vec<f64> {
                        let results = items(&rated["rows"]).iter().map(|row| &row["result"]);
                        results
                            .map(|result| number(&result.pointer("/categories/0").unwrap_or(result)[name]))
                            .collect()
                    };
                    let (between, within) =
                        (figure("mean").variance(), figure("sd").quadratic_mean().powi(2));
                    let z = between / (between + within);
                    assert!(z < 0.12, "{} by {method}: {fitted}", model.name);
                }
            }
        }
    }
}

#[test]
fn a_homogeneous_book_has_the_likelihood_of_one_parameter() {
    for model in models().into_iter().filter(|model| model.prior.get("kappa").is_none()) {
        let row = model.draw_risk(12, &mut random(3));
        for method in ["ml", "moments"] {
            let fitted = fit(&model, &vec![row.clone(); 4], method);
            assert_eq!(
                (&fitted["homogeneous"], &fitted["prior"]),
                (&json!(true), &Value::Null),
                "{}",
                model.name
            );
            close(
                &fitted["log_likelihood"],
                4.0 * model.ln_likelihood(&row, &numbers(&fitted["shared"])),
                1e-9,
            );
        }
    }
}

fn counts(rows: &[(f64, f64, f64)]) -> Value {
    rows.iter().map(|(events, exposure, risks)| json!({ "totals": { "events": events, "exposure": exposure }, "risks": risks })).collect()
}

/// The expected values are the root of the score, by mpmath at 50 digits.
#[test]
fn one_large_risk_does_not_hide_the_spread() {
    let fitted = answer(
        "gamma-poisson/fit",
        json!({ "method": "ml", "rows": counts(&[(1000.0, 1000.0, 1.0), (0.0, 1.0, 18.0), (9.0, 1.0, 2.0)]) }),
    );
    close(&fitted["prior"]["shape"], 0.055_503_792_965_186_87, 1e-10);
    close(&fitted["log_likelihood"], -24.101_960_807_808_195, 1e-12);
}

#[test]
fn no_events_is_likeliest_at_a_rate_of_zero() {
    let fitted = answer("gamma-poisson/fit", json!({ "method": "ml", "rows": counts(&[(0.0, 2.0, 10.0)]) }));
    assert_eq!(
        (&fitted["homogeneous"], &fitted["mean"], &fitted["log_likelihood"]),
        (&json!(true), &json!(0.0), &json!(0.0))
    );
}

/// The expected values are the roots of the scores, by mpmath at 60 digits.
#[test]
fn a_book_with_next_to_no_spread_keeps_its_digits() {
    let rows = counts(&[(90.0, 1.0, 5000.0), (110.0, 1.0, 5000.0), (89.0, 1.0, 3.0), (111.0, 1.0, 2.0)]);
    let fitted = answer("gamma-poisson/fit", json!({ "method": "ml", "rows": rows }));
    close(&fitted["prior"]["shape"], 856_831.412_422_843, 1e-9);
    close(&fitted["prior"]["rate"], 8_568.408_329_617_36, 1e-9);

    let rows = [(45, 5000), (55, 5000), (44, 1), (56, 2)].map(
        |(successes, risks)| json!({ "totals": { "successes": successes, "trials": 100 }, "risks": risks }),
    );
    let fitted = answer("beta-binomial/fit", json!({ "method": "ml", "rows": rows }));
    close(&fitted["prior"]["alpha"], 375_157.504_901_741, 1e-9);
    close(&fitted["prior"]["beta"], 375_148.503_929_928, 1e-9);
}

#[test]
fn moments_take_sampling_noise_from_the_sample_variance() {
    // The mean is 1 and the sample variance 18/9, so the variance between risks is 1.
    let rows = counts(&[(0.0, 1.0, 5.0), (1.0, 1.0, 3.0), (3.0, 1.0, 1.0), (4.0, 1.0, 1.0)]);
    let fitted = answer("gamma-poisson/fit", json!({ "rows": rows, "method": "moments" }));
    alike(&fitted["prior"], &json!({ "shape": 1, "rate": 1, "scale": 1 }), 1e-14);
}

#[test]
fn single_trials_cannot_show_spread() {
    let rows = [(0, 70), (1, 30)].map(
        |(successes, risks)| json!({ "totals": { "successes": successes, "trials": 1 }, "risks": risks }),
    );
    for method in ["ml", "moments"] {
        let fitted = answer("beta-binomial/fit", json!({ "rows": rows, "method": method }));
        assert_eq!((&fitted["homogeneous"], &fitted["mean"]), (&json!(true), &json!(0.3)));
    }
}

/// The expected values are the root of the score, by mpmath at 50 digits.
#[test]
fn a_claim_at_its_deductible_does_not_drag_the_prior_to_zero() {
    let rows =
        [(2, 2400), (2, 1100), (2, 8100), (1, 0)].map(|(n, sum)| json!({ "totals": { "n": n, "sum": sum } }));
    let fitted = answer("inverse-gamma-exponential/fit", json!({ "method": "ml", "rows": rows }));
    close(&fitted["prior"]["shape"], 2.246_875_801_089_706_6, 1e-9);
    close(&fitted["prior"]["scale"], 2_176.765_354_236_212, 1e-9);
}

#[test]
fn a_fit_is_the_same_in_any_unit() {
    let fitted = |unit: f64| {
        let rows = [900.0, 1e3, 2.4e4, 7e3].map(|sum| json!({ "totals": { "n": 4, "sum": sum * unit } }));
        answer("gamma-exponential/fit", json!({ "rows": rows }))["prior"].clone()
    };
    for unit in [1e-290, 1e290] {
        close(&fitted(unit)["shape"], number(&fitted(1.0)["shape"]), 1e-10);
        close(&fitted(unit)["rate"], number(&fitted(1.0)["rate"]) * unit, 1e-10);
    }
}

/// A large book is fitted from far fewer rows. Its prior must still solve the likelihood equations of all of them.
#[test]
fn a_large_book_s_prior_solves_the_likelihood_equations() {
    let mut random = random(5);
    let draw = |_| {
        let exposure = random.random_range(0.5..40.0);
        let rate = random.sample(Gamma::new(1.3, 0.02).unwrap());
        [random.sample(Poisson::new(rate * exposure).unwrap()), exposure]
    };
    let book: Vec<[f64; 2]> = (0..100_000).map(draw).collect();
    let prior = |pair: &str, totals: fn(f64, f64) -> Value| {
        let rows: Value = book.iter().map(|&[y, e]| json!({ "totals": totals(y, e) })).collect();
        answer(&format!("{pair}/fit"), json!({ "method": "ml", "rows": rows }))["prior"].take()
    };
    // Both sides of an equation are sums over the book, whose rounding is about 1e-13.
    let holds = |sides: &dyn Fn(f64, f64) -> [f64; 2]| {
        let [left, right] = [0, 1].map(|side| book.iter().map(|&[y, e]| sides(y, e)[side]).sum::<f64>());
        close(&json!(left), right, 1e-11);
    };

    let gamma = prior("gamma-poisson", |y, e| json!({ "events": y, "exposure": e }));
    let [a, b] = ["shape", "rate"].map(|name| number(&gamma[name]));
    holds(&|y, e| [digamma(a + y) - digamma(a), (e / b).ln_1p()]);
    holds(&|y, e| [(a + y) / (b + e), a / b]);

    let beta = prior("beta-binomial", |y, e| json!({ "successes": y, "trials": y + 100.0 * e }));
    let [a, b] = ["alpha", "beta"].map(|name| number(&beta[name]));
    let of_all = |y: f64, e: f64| digamma(a + b + y + 100.0 * e) - digamma(a + b);
    holds(&|y, e| [digamma(a + y) - digamma(a), of_all(y, e)]);
    holds(&|y, e| [digamma(b + 100.0 * e) - digamma(b), of_all(y, e)]);
}
