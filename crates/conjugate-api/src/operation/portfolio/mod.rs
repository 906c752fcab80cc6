//! A pair's `portfolio`: a table in, rated risks out.

mod book;
mod lines;
mod named;
mod plan;
mod query;

use std::marker::PhantomData;
use std::sync::Arc;

use conjugate_core::family::Prior;
use conjugate_core::pair::Pair;
use serde_json::Value;

use self::book::Portfolio;
use self::lines::{Lines, PERIOD};
use self::named::{PriorColumns, PriorQuery};
use self::plan::{Plan, Priors};
use self::query::Query;
use super::Examples;
use super::rated::Rated;
use super::rating::rater;
use super::renewal::{self, Renewal};
use crate::contract::{Cost, Operation, Path};
use crate::decode::TableFile;
use crate::form::Observations;
use crate::model::{FamilyOf, ScalarModel};
use crate::problem::{Problem, quoted};
use crate::table::{self, Gather, Table, Terms};
use crate::{Context, Error, Shown, check, parallel};

/// `/v1/{pair}/portfolio`
pub struct RatePortfolio<P>(PhantomData<P>);

impl<P: ScalarModel> Operation for RatePortfolio<P> {
    const SUMMARY: &'static str = "Rate every risk in a table, fitting the prior unless one is given";

    type Request = TableFile;
    type Query = (Query<P>, table::Options);
    type Reply = Rated<Portfolio<P>>;

    fn path() -> Path {
        Path::of_pair::<P>("portfolio")
    }

    fn example() -> Value {
        Examples::new(&P::ENTRY).table().into()
    }

    fn example_query() -> Value {
        Examples::new(&P::ENTRY).query()
    }

    fn cost(TableFile(body): &TableFile, _: &Self::Query) -> Cost {
        Cost::of_table(body)
    }

    fn run(
        TableFile(body): TableFile,
        (query, options): Self::Query,
        context: &Context,
    ) -> Result<Self::Reply, Problem> {
        let mut plan = Plan::new(&query.rating, &query.prior)?;
        let rater = rater(query.rating.level, query.rating.threshold)?;
        let discount = check::discount(query.rating.discount)?;
        let renewal = Renewal::new(&query.renewal)?;
        query.check(plan.pair.is_linear())?;

        let mut table = Table::read(body, query.columns.by.as_deref(), &query.wanted(), options, context)?;
        refuse_ignored_columns::<P>(&table, query.totals.is_given())?;
        let previous = renewal::previous_prices(&mut table, context)?;
        let mut own_priors = None;
        if let PriorQuery::Own(columns) = &query.prior {
            let terms = table.terms(&columns.roles(), &|values| columns.prior(values).map(drop), context)?;
            own_priors = Some((columns, terms));
        }

        let totals = query.totals.is_given().then_some(&query.totals);
        let lines = Lines { pair: plan.pair, totals, discount, latest: None };
        let [latest, before] = table.latest_two(PERIOD, |numbers| lines.check(numbers).is_ok());
        if let (Some(latest), Some(before)) = (latest, before) {
            refuse_vanishing_history(&table, discount, latest - before)?;
        }
        let lines = lines.as_of(latest);
        let holdout = query.renewal.holdout(&table, PERIOD, latest);
        let (groups, layout, used) = table.gather(&lines, context)?;
        let (keys, risks) = groups.finish();
        let previous = previous.map(|terms| used.of_risks(terms));
        if let Some((columns, terms)) = own_priors {
            plan.priors = read_priors(columns, &used.of_risks(terms), risks.len(), context)?;
        }

        let second_look = plan.second_look(&risks, &used, lines, None, context)?;
        let rate = || {
            let basis = plan.settle(&risks, second_look, context)?;
            Portfolio::new(keys, risks, basis, rater, context)
        };
        // The lines take much of the memory, and only a back-test has any more use for them.
        let held_out = holdout.zip(Some(used));
        let (book, back_test) = match held_out {
            None => (rate()?, None),
            Some((holdout, used)) => {
                let (book, back_test) =
                    parallel::join(rate, || plan.back_test(&used, lines, holdout, context));
                (book?, Some(back_test?))
            }
        };
        Ok(Rated::new(renewal.reply(book, layout, previous, back_test, context)?))
    }
}

fn read_priors<P: ScalarModel>(
    columns: &PriorColumns<P>,
    terms: &Terms,
    risks: usize,
    context: &Context,
) -> Result<Priors<P>, Error> {
    context.reserve(risks * size_of::<Prior<FamilyOf<P>>>())?;
    let mut priors = Vec::with_capacity(risks);
    for risk in 0..risks {
        priors.push(columns.prior(terms.of(risk))?);
    }
    Ok(Priors::Own(Arc::new(priors)))
}

fn refuse_ignored_columns<P: ScalarModel>(table: &Table, has_totals: bool) -> Result<(), Error> {
    let is_taken = |name: &str| P::Observations::COLUMNS.iter().any(|column| column.name == name);
    let is_ignored = |name: &&str| table.has_column(name) && (has_totals || !is_taken(name));
    match ["censored", "censored_at", "truncated_at"].into_iter().find(is_ignored) {
        Some(name) if is_taken(name) => Err(Error::invalid(format!(
            "the table has a column `{name}`, which lines of `totals` cannot use; send a line for each loss, or remove it"
        ))),
        Some(name) => Err(Error::invalid(format!(
            "the table has a column `{name}`, but censoring or truncation would break this pair's conjugacy; use a pair that takes it, or remove it"
        ))),
        None => Ok(()),
    }
}

/// Periods in the wrong unit, such as days under a yearly discount, would silently wipe out all but the latest.
fn refuse_vanishing_history(table: &Table, discount: f64, gap: f64) -> Result<(), Error> {
    const LEAST_WEIGHT: f64 = 1e-3;
    if discount.powf(gap) >= LEAST_WEIGHT {
        return Ok(());
    }
    let message = format!(
        "the latest two periods in column {} are {} steps apart, so under a `discount` of {} only the latest would count; check that column, and give the discount for one step",
        quoted(&table.origin("period").unwrap_or_default()),
        Shown(gap),
        Shown(discount)
    );
    Err(Error::invalid(message).at("discount"))
}
