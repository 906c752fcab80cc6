//! Every operation for every pair, through the crate and over HTTP, on small and large inputs drawn afresh.
//!
//! `cargo bench --bench operations [-- WORD]` times the jobs whose name holds WORD. `SEED` changes the inputs.
//! The last column is the time over HTTP for each byte of reply, by which to rank them.

#![allow(dead_code, reason = "the tests' helpers are shared whole")]

#[path = "../tests/service/models.rs"]
mod models;
#[path = "../tests/service/support.rs"]
mod support;

use std::hint::black_box;
use std::time::{Duration, Instant};

use conjugate_core::credibility::*;
use conjugate_core::operation::*;
use conjugate_core::pair::{Margins, Scalar, Visitor, visit_all};
use conjugate_core::prior::{BetaPrior, GammaPrior, InverseGammaPrior, NormalPrior};
use conjugate_core::{Context, Result, Rows};
use rand::RngExt;
use serde::de::DeserializeOwned;
use serde_json::{Value, json};

use crate::models::{Model, models};
use crate::support::{Random, Server, example, with};

const RISKS: usize = 50_000;

struct Bench {
    server: Server,
    agent: ureq::Agent,
    filter: String,
    random: Random,
}

/// The least time that `run` reports, over three runs or a tenth of a second, whichever is longer.
fn least(mut run: impl FnMut() -> Duration) -> f64 {
    let started = Instant::now();
    let runs = (0..).take_while(|&count| count < 3 || started.elapsed().as_millis() < 100);
    runs.map(|_| run()).min().unwrap().as_secs_f64() * 1e6
}

fn timed<T>(run: impl FnOnce() -> T) -> Duration {
    let started = Instant::now();
    black_box(run());
    started.elapsed()
}

fn count(rows: impl Rows, context: &Context) -> Result<usize> {
    Ok(if rows.count() < 100 {
        rows.rows(0..rows.count()).map(black_box).count()
    } else {
        rows.collect(context)?.len()
    })
}

impl Bench {
    /// Times a request over HTTP, beside its time in the crate if it has one.
    fn http(&self, target: &str, size: &str, body: &str, in_crate: impl FnOnce() -> Option<f64>) {
        let name = format!("{} ({size})", target.split('?').next().unwrap());
        if !name.contains(&self.filter) {
            return;
        }
        let (url, mut bytes) = (format!("http://{}/v1/{target}", self.server.address), 0);
        let mut post = || {
            bytes = self
                .agent
                .post(&url)
                .send(body)
                .expect(&name)
                .into_body()
                .into_with_config()
                .read_to_vec()
                .unwrap()
                .len()
        };
        let (over_http, in_crate) =
            (least(|| timed(&mut post)), in_crate().map_or("".into(), |time| format!("{time:.1}")));
        println!("{name:<72} {in_crate:>10} {over_http:>10.0} {:>10.1}", 1e3 * over_http / bytes as f64);
    }

    fn json<R: DeserializeOwned + Clone, T>(
        &self,
        target: &str,
        size: &str,
        body: Value,
        run: fn(R, &Context) -> Result<T>,
    ) {
        let (text, context) = (body.to_string(), Context::default());
        self.http(target, size, &text, || {
            let request: R = serde_json::from_str(&text).unwrap();
            Some(least(|| {
                let request = request.clone();
                timed(|| run(request, &context).unwrap())
            }))
        });
    }

    fn example<R: DeserializeOwned + Clone, T>(&self, target: &str, run: fn(R, &Context) -> Result<T>) {
        self.json(
            target,
            "example",
            serde_json::from_str(&example(&format!("/v1/{target}")).1).unwrap(),
            run,
        );
    }

    fn book(&mut self, model: &Model) -> Vec<Value> {
        (0..RISKS).map(|risk| model.draw_risk(2 + risk % 3, &mut self.random)).collect()
    }

    fn actuarial(&mut self) {
        self.example("priors/gamma/elicit", |request, context| elicit::<GammaPrior>(&request, context));
        self.example("priors/beta/elicit", |request, context| elicit::<BetaPrior>(&request, context));
        self.example("priors/normal/elicit", |request, context| elicit::<NormalPrior>(&request, context));
        self.example("priors/inverse-gamma/elicit", |request, context| {
            elicit::<InverseGammaPrior>(&request, context)
        });
        self.example("credibility/buhlmann", |request, context| buhlmann(&request, context));
        self.example("credibility/limited-fluctuation", |request, _| limited_fluctuation(&request));
        self.example("gamma-poisson/bonus-malus", |request, context| bonus_malus(&request, context));
        for claims in [1.0, 1e3, 1e6] {
            let body = with(
                &serde_json::from_str(&example("/v1/aggregate/poisson-exponential").1).unwrap(),
                json!({ "exposure": 5.0 * claims }),
            );
            self.json(
                "aggregate/poisson-exponential",
                &format!("{claims} claims"),
                body,
                |request, context| aggregate(&request, context),
            );
        }
        for risks in [10_000, 100_000] {
            let cell = |index: usize| {
                (
                    index / 500,
                    index / 5,
                    index % 5,
                    1000 + index / 5 % 97 + self.random.random_range(0..300),
                    self.random.random_range(1..90),
                )
            };
            let cells: Vec<(usize, usize, usize, usize, usize)> = (0..5 * risks).map(cell).collect();
            let table: String = cells
                .iter()
                .map(|(sector, risk, year, value, weight)| {
                    format!("{sector},{risk},{year},{value},{weight}\n")
                })
                .collect();
            for (model, query) in [
                ("one level", "by=risk"),
                ("hierarchy", "by=sector,risk"),
                ("regression", "by=risk&time=year&predict_at=5"),
            ] {
                self.http(
                    &format!("credibility/portfolio?{query}"),
                    &format!("{model}, {risks} risks"),
                    &format!("sector,risk,year,value,weight\n{table}"),
                    || None,
                );
            }
            let row = |cell: &(usize, usize, usize, usize, usize)| json!({ "key": [cell.1.to_string()], "value": cell.3, "weight": cell.4 });
            let (size, body) =
                (format!("{risks} risks"), json!({ "rows": cells.iter().map(row).collect::<Value>() }));
            self.json("credibility/buhlmann-straub", &size, body, |request, context| {
                count(buhlmann_straub(&request, context)?, context)
            });
            let body = json!({ "predict_at": 5, "rows": cells.iter().map(|cell| with(&row(cell), json!({ "time": cell.2 }))).collect::<Value>() });
            self.json("credibility/regression", &size, body, |request, context| {
                count(regression(&request, context)?, context)
            });
        }
    }
}

fn model<P: Margins>() -> Model {
    models().into_iter().find(|model| model.name == P::ENTRY.name).unwrap()
}

impl Visitor for Bench {
    fn any<P: Margins>(&mut self) {
        let model = model::<P>();
        let (rows, path) = (self.book(&model), |operation| model.path(operation));
        let (large, tails) =
            (model.draw_risk(100_000, &mut self.random), json!({ "quantiles": [1e-9, 0.995, 1.0 - 1e-9] }));
        let totals =
            json!({ "totals": support::answer(&path("update"), model.request(large.clone()))["totals"] });
        let far = json!({ "summary": tails, "predictive": with(&tails, json!({ "layers": [{ "attachment": 3, "limit": 1e4 }] })) });
        let draws = json!({ "summary": { "draws": 50_000 }, "predictive": { "draws": 50_000 } });
        for (size, more) in [
            ("default", &rows[0]),
            ("default, large totals", &totals),
            ("far tails", &far),
            ("100000 observations", &large),
            ("100000 draws", &draws),
        ] {
            self.json(&path("update"), size, model.request(more.clone()), |request, context| {
                update::<P>(&request, context)
            });
        }
        self.example(&path("plot"), |request, context| plot::<P>(&request, context));
        self.example(&path("sensitivity/plot"), |request, context| sensitivity_plot::<P>(&request, context));
        self.example(&path("mixture"), |request, context| mixture::<P>(&request, context));
        for (size, data) in [("tipping", &rows[0]), ("tipping, large totals", &totals)] {
            let body = model.request(with(data, json!({ "threshold": 0.3 })));
            self.json(&path("sensitivity"), size, body, |request, context| {
                sensitivity::<P>(&request, context)
            });
        }
        for rows in [&rows[..10], &rows] {
            let (size, body) = (format!("{} rows", rows.len()), model.request(json!({ "rows": rows })));
            self.json(&path("batch"), &size, body, |request, context| {
                count(batch::<P>(request, context)?, context)
            });
            let body = model.request(json!({ "periods": rows, "discount": 0.9 }));
            self.json(&path("sequence"), &size, body, |request, context| {
                count(sequence::<P>(request, context)?, context)
            });
            self.json(
                &path("fit"),
                &size,
                json!({ "likelihood": model.likelihood, "rows": rows }),
                |request, context| fit::<P>(&request, context),
            );
        }
    }

    fn scalar<P: Scalar>(&mut self) {
        self.any::<P>();
        let model = model::<P>();
        let (rows, (values, sizes)) = (self.book(&model), model.columns());
        for arms in [2, 100] {
            let arms: Vec<Value> = rows[..arms].iter().map(|row| with(row, json!({ "name": "" }))).collect();
            let (size, body) =
                (format!("{} arms", arms.len()), model.request(json!({ "better": "lower", "arms": arms })));
            self.json(&model.path("compare"), &size, body, |request, context| {
                compare::<P>(&request, context)
            });
        }
        let mut table = format!("risk,{values},{}\n", sizes.unwrap_or("unused"));
        for (risk, columns) in rows.iter().map(|row| &row["observations"]).enumerate() {
            (0..2).for_each(|line| {
                table += &format!(
                    "{risk},{},{}\n",
                    columns[values][line],
                    columns[sizes.unwrap_or_default()][line]
                )
            });
        }
        let (target, small) = example(&format!("/v1/{}", model.path("portfolio")));
        self.http(&target, "example", &small, || None);
        self.http(&target, &format!("{RISKS} risks"), &table, || None);
    }
}

fn main() {
    let mut bench = Bench {
        server: Server::start(&[]),
        agent: ureq::Agent::config_builder().proxy(None).build().new_agent(),
        filter: std::env::args().skip(1).find(|word| !word.starts_with("--")).unwrap_or_default(),
        random: support::random(std::env::var("SEED").map_or(1, |seed| seed.parse().unwrap())),
    };
    println!("{:<72} {:>10} {:>10} {:>10}", "job", "crate µs", "HTTP µs", "ns a byte");
    visit_all(&mut bench);
    bench.actuarial();
}
