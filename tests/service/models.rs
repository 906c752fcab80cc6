//! Each pair's textbook densities and samplers, written apart from the code under test.

use std::f64::consts::TAU;

use rand::RngExt;
use rand_distr as sample;
use serde_json::{Value, json};
use statrs::function::gamma::ln_gamma;

use crate::support::{API, Random, items, number, numbers};

/// A pair, with the prior and likelihood of its example.
#[derive(Clone)]
pub struct Model {
    pub name: String,
    pub prior: Value,
    pub likelihood: Value,
}

/// Every pair that the service lists, so that none can go untested.
pub fn models() -> Vec<Model> {
    let model = |pair: &Value| Model {
        name: pair["name"].as_str().unwrap().into(),
        prior: pair["example"]["prior"].clone(),
        likelihood: pair["example"]["likelihood"].clone(),
    };
    items(&API.catalogue()["pairs"]).iter().map(model).collect()
}

/// The pairs with one parameter of interest.
pub fn scalar_models() -> Vec<Model> {
    models().into_iter().filter(|model| model.name != "dirichlet-multinomial").collect()
}

fn ln_normal(x: f64, mean: f64, variance: f64) -> f64 {
    -0.5 * ((x - mean).powi(2) / variance + (TAU * variance).ln())
}

fn ln_gamma_density(x: f64, shape: f64, rate: f64) -> f64 {
    shape * rate.ln() + (shape - 1.0) * x.ln() - rate * x - ln_gamma(shape)
}

fn ln_dirichlet(x: &[f64], alpha: &[f64]) -> f64 {
    ln_gamma(alpha.iter().sum())
        + x.iter().zip(alpha).map(|(x, a)| (a - 1.0) * x.ln() - ln_gamma(*a)).sum::<f64>()
}

fn ln_multinomial(counts: &[f64], chances: &[f64]) -> f64 {
    ln_gamma(counts.iter().sum::<f64>() + 1.0)
        + counts.iter().zip(chances).map(|(y, p)| y * p.ln() - ln_gamma(y + 1.0)).sum::<f64>()
}

fn gamma(shape: f64, rate: f64, random: &mut Random) -> f64 {
    random.sample(sample::Gamma::new(shape, 1.0 / rate).unwrap())
}

fn normal(mean: f64, variance: f64, random: &mut Random) -> f64 {
    random.sample(sample::Normal::new(mean, variance.sqrt()).unwrap())
}

fn binomial(trials: f64, chance: f64, random: &mut Random) -> f64 {
    random.sample(sample::Binomial::new(trials as u64, chance).unwrap()) as f64
}

fn poisson(mean: f64, random: &mut Random) -> f64 {
    random.sample(sample::Poisson::new(mean).unwrap())
}

impl Model {
    pub fn path(&self, operation: &str) -> String {
        format!("{}/{operation}", self.name)
    }

    /// A request with this model's prior and likelihood.
    pub fn request(&self, more: Value) -> Value {
        crate::support::with(&json!({ "prior": self.prior, "likelihood": self.likelihood }), more)
    }

    fn known(&self) -> f64 {
        self.likelihood.as_object().and_then(|fields| fields.values().next()).map_or(f64::NAN, number)
    }

    /// The log density of a prior or posterior at the parameter θ.
    pub fn ln_belief(&self, belief: &Value, theta: &[f64]) -> f64 {
        let get = |name: &str| number(&belief[name]);
        let inverse_gamma = |x: f64| ln_gamma_density(1.0 / x, get("shape"), get("scale")) - 2.0 * x.ln();
        let has = |name: &str| belief.get(name).is_some();
        match () {
            () if has("kappa") => {
                ln_normal(theta[0], get("mean"), theta[1] / get("kappa")) + inverse_gamma(theta[1])
            }
            () if has("rate") => ln_gamma_density(theta[0], get("shape"), get("rate")),
            () if has("scale") => inverse_gamma(theta[0]),
            () if has("sd") => ln_normal(theta[0], get("mean"), get("sd").powi(2)),
            () if has("minimum") => {
                (get("shape") / theta[0]).ln() + get("shape") * (get("minimum") / theta[0]).ln()
            }
            () if has("beta") => ln_dirichlet(&[theta[0], 1.0 - theta[0]], &[get("alpha"), get("beta")]),
            () => ln_dirichlet(theta, &numbers(&belief["alpha"])),
        }
    }

    /// A parameter drawn from a prior or posterior.
    pub fn draw_parameter(&self, belief: &Value, random: &mut Random) -> Vec<f64> {
        let get = |name: &str| number(&belief[name]);
        let has = |name: &str| belief.get(name).is_some();
        let shares = |alpha: &[f64], random: &mut Random| -> Vec<f64> {
            let parts: Vec<f64> = alpha.iter().map(|&shape| gamma(shape, 1.0, random)).collect();
            parts.iter().map(|part| part / parts.iter().sum::<f64>()).collect()
        };
        match () {
            () if has("kappa") => {
                let variance = 1.0 / gamma(get("shape"), get("scale"), random);
                vec![normal(get("mean"), variance / get("kappa"), random), variance]
            }
            () if has("rate") => vec![gamma(get("shape"), get("rate"), random)],
            () if has("scale") => vec![1.0 / gamma(get("shape"), get("scale"), random)],
            () if has("sd") => vec![normal(get("mean"), get("sd").powi(2), random)],
            () if has("minimum") => vec![get("minimum") * gamma(1.0, get("shape"), random).exp()],
            () if has("beta") => shares(&[get("alpha"), get("beta")], random)[..1].to_vec(),
            () => shares(&numbers(&belief["alpha"]), random),
        }
    }

    /// One observation of `size` units, where the pair has sizes.
    pub fn draw_value(&self, theta: &[f64], size: f64, random: &mut Random) -> f64 {
        let (t, known) = (theta[0], self.known());
        match &*self.name {
            "gamma-poisson" => poisson(t * size, random),
            "beta-binomial" => binomial(size, t, random),
            "beta-negative-binomial" => poisson(gamma(known, t / (1.0 - t), random), random),
            "normal-normal" => normal(t, known * known / size, random),
            "gamma-exponential" => gamma(1.0, t, random),
            "inverse-gamma-exponential" => t * gamma(1.0, 1.0, random),
            "normal-inverse-gamma" => normal(t, theta[1], random),
            "gamma-gamma" => gamma(known, t, random),
            "gamma-pareto" => known * gamma(1.0, t, random).exp(),
            "inverse-gamma-weibull" => (t * gamma(1.0, 1.0, random)).powf(1.0 / known),
            "normal-lognormal" => normal(t, known * known, random).exp(),
            "lognormal-inverse-gamma" => normal(t, theta[1], random).exp(),
            "normal-variance" => normal(known, t, random),
            "pareto-uniform" => t * random.random::<f64>(),
            other => panic!("{other} needs a sampler"),
        }
    }

    /// The names of the value's column and of the size's.
    pub fn columns(&self) -> (&'static str, Option<&'static str>) {
        match &*self.name {
            "gamma-poisson" => ("events", Some("exposure")),
            "beta-binomial" => ("successes", Some("trials")),
            "normal-normal" => ("values", Some("weights")),
            "beta-negative-binomial" => ("counts", None),
            _ => ("values", None),
        }
    }

    /// `count` observations at θ, as the fields of a request.
    pub fn draw_data(&self, theta: &[f64], count: usize, random: &mut Random) -> Value {
        if self.name == "dirichlet-multinomial" {
            let (mut left, mut rest) = (8.0 * count as f64, 1.0);
            let take = |chance: &f64| {
                let taken = binomial(left, f64::min(chance / rest + 1e-12, 1.0), random);
                (left, rest) = (left - taken, rest - chance);
                taken
            };
            return json!({ "totals": { "counts": theta.iter().map(take).collect::<Vec<_>>() } });
        }
        let (values, sizes) = self.columns();
        let size: Vec<f64> =
            (0..count).map(|_| sizes.map_or(1.0, |_| random.random_range(1..12).into())).collect();
        let mut observations = json!({ values: size.iter().map(|&size| self.draw_value(theta, size, random)).collect::<Vec<_>>() });
        sizes.inspect(|name| observations[name] = json!(size));
        json!({ "observations": observations })
    }

    /// A parameter from the prior, and data at it.
    pub fn draw_risk(&self, count: usize, random: &mut Random) -> Value {
        self.draw_data(&self.draw_parameter(&self.prior, random), count, random)
    }

    /// The log likelihood of what [`Model::draw_data`] gives.
    pub fn ln_likelihood(&self, data: &Value, theta: &[f64]) -> f64 {
        if let Some(totals) = data.get("totals") {
            return ln_multinomial(&numbers(&totals["counts"]), theta);
        }
        let (t, known, (values, sizes)) = (theta[0], self.known(), self.columns());
        let one = |(index, &x): (usize, &f64)| {
            let size = sizes.map_or(1.0, |name| number(&data["observations"][name][index]));
            match &*self.name {
                "gamma-poisson" => x * (t * size).ln() - t * size - ln_gamma(x + 1.0),
                "beta-binomial" => ln_multinomial(&[x, size - x], &[t, 1.0 - t]),
                "beta-negative-binomial" => ln_multinomial(&[known - 1.0, x], &[t, 1.0 - t]) + t.ln(),
                "normal-normal" => ln_normal(x, t, known * known / size),
                "gamma-exponential" => t.ln() - t * x,
                "inverse-gamma-exponential" => -t.ln() - x / t,
                "normal-inverse-gamma" => ln_normal(x, t, theta[1]),
                "gamma-gamma" => ln_gamma_density(x, known, t),
                "gamma-pareto" => (t / x).ln() + t * (known / x).ln(),
                "inverse-gamma-weibull" => (known / t).ln() + (known - 1.0) * x.ln() - x.powf(known) / t,
                "normal-lognormal" => ln_normal(x.ln(), t, known * known) - x.ln(),
                "lognormal-inverse-gamma" => ln_normal(x.ln(), t, theta[1]) - x.ln(),
                "normal-variance" => ln_normal(x, known, t),
                "pareto-uniform" => -t.ln(),
                other => panic!("{other} needs a likelihood"),
            }
        };
        numbers(&data["observations"][values]).iter().enumerate().map(one).sum()
    }
}
