//! An operation with its types erased, so that a server can hold them all in one list.

use serde_json::Value;
use utoipa::openapi::ResponseBuilder;
use utoipa::openapi::path::{OperationBuilder, Parameter, ParameterBuilder};
use utoipa::openapi::request_body::RequestBody;

use crate::Context;
use crate::contract::{Cost, Operation, Path};
use crate::decode::{FromBody, FromQuery, QueryString};
use crate::problem::Problem;
use crate::reply::{IntoReply, Reply};
use crate::schemas::Schemas;

/// One `POST` route.
pub struct Route {
    /// Its path.
    pub path: String,
    /// Reads a request, as far as is needed to tell what it will cost.
    pub prepare: Prepare,
    description: Description,
    parameters: Vec<Parameter>,
}

/// A request that is ready to run.
pub struct Job {
    /// What it will take.
    pub cost: Cost,
    /// The work.
    pub run: Run,
}

type Prepare = fn(Vec<u8>, QueryString, &Context) -> Result<Job, Problem>;
type Run = Box<dyn FnOnce(&Context) -> Result<Reply, Problem> + Send>;

impl Route {
    pub(crate) fn of<O: Operation>() -> Self {
        let description = Description {
            path: O::path,
            summary: O::SUMMARY,
            parameters: O::Query::parameters,
            example_query: O::example_query,
            request: O::Request::describe,
            example: O::example,
            reply: O::Reply::describe,
        };
        Self::new(prepare::<O>, description)
    }

    #[inline(never)]
    fn new(prepare: Prepare, description: Description) -> Self {
        let parameters = (description.parameters)(&mut Schemas::default());
        Self { path: (description.path)().to_string(), prepare, description, parameters }
    }

    /// Its entry in the spec, but for the refusals that all routes share.
    pub(crate) fn describe(&self, schemas: &mut Schemas) -> OperationBuilder {
        let Description { path, summary, parameters, example_query, request, example, reply } =
            self.description;
        let path = path();
        OperationBuilder::new()
            .tag(path.group)
            .operation_id(Some(path.operation_id()))
            .summary(Some(summary))
            .parameters(with_examples(parameters(schemas), &example_query()))
            .request_body(Some(request(schemas, &path.suffix, example())))
            .response("200", reply(schemas, &path.suffix))
    }

    /// Checks the names in a query string, which a server can do before it takes in the body.
    pub fn query(&self, text: &str) -> Result<QueryString, Problem> {
        Ok(QueryString::new(text, &self.parameters)?)
    }

    /// Answers a request from start to end, with no server.
    pub fn call(&self, query: &str, body: Vec<u8>, context: &Context) -> Result<Reply, Problem> {
        let job = (self.prepare)(body, self.query(query)?, context)?;
        (job.run)(context)
    }
}

fn prepare<O: Operation>(body: Vec<u8>, query: QueryString, context: &Context) -> Result<Job, Problem> {
    let query = O::Query::from_query(&query)?;
    let request = O::Request::from_body(body, context)?;
    let cost = O::cost(&request, &query);
    let run = move |context: &Context| Ok(O::run(request, query, context)?.into_reply(context)?);
    Ok(Job { cost, run: Box::new(run) })
}

/// The functions from which an operation's entry in the spec is made.
struct Description {
    path: fn() -> Path,
    summary: &'static str,
    parameters: fn(&mut Schemas) -> Vec<Parameter>,
    example_query: fn() -> Value,
    request: fn(&mut Schemas, &str, Value) -> RequestBody,
    example: fn() -> Value,
    reply: fn(&mut Schemas, &str) -> ResponseBuilder,
}

fn with_examples(parameters: Vec<Parameter>, query: &Value) -> Option<Vec<ParameterBuilder>> {
    let with_example = |parameter: Parameter| {
        let example = query.pointer(&format!("/{}", parameter.name.replace('.', "/")));
        ParameterBuilder::from(parameter).example(example.cloned())
    };
    (!parameters.is_empty()).then(|| parameters.into_iter().map(with_example).collect())
}
