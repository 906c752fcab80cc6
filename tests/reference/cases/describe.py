"""The parts of a reply that several operations share, each number with its tolerance."""

from mpmath import mp, mpf
from oracle.families import BETA, NORMAL, NORMAL_INVERSE_GAMMA, Family, Parameters
from oracle.laws import Continuous, Law
from oracle.mixture import Mixture
from oracle.numeric import Json, Real
from oracle.pair import Pair, Totals

from .expect import ROUNDING, Near, near, promise


def accuracy(pair: Pair, *members: Parameters) -> Real:
    """The promise for these priors and posteriors, and what a mean far from zero costs in centring."""
    family = pair.family
    proper = [p for p in members if family.proper(p)]
    if family is NORMAL:
        noise = pair.likelihood.get("sd") or mp.sqrt(pair.likelihood["variance"])
        return promise() + ROUNDING * max(abs(p[0]) for p in proper) / noise
    if family is NORMAL_INVERSE_GAMMA:
        offset = max(abs(p[0]) / mp.sqrt(p[3] / p[2]) for p in proper)
        return promise(p[2] for p in proper) + ROUNDING * offset
    return promise(shape for p in proper for shape in p[: 2 if family is BETA else 1])


def _spread(law: Law) -> Real:
    """On the whole line a value may fall near zero, where error is measured against the law's scale."""
    if isinstance(law, Mixture):
        return max(_spread(part) for _, part in law.parts)
    return 1 / law.slope(law.mode) if isinstance(law, Continuous) and law.support[0] < 0 else 0


def jitter(law: Law, x: Real) -> Real:
    """How far rounding can shift x against the law. Some laws work in logs, hence the second term."""
    if law.support[0] < 0:
        return ROUNDING * (abs(x) + _spread(law))
    return ROUNDING * x * max(1, abs(mp.log(x)) / 4) if x else 0


def place(law: Law, x: Real, relative: Real) -> Near | None:
    return near(x, relative, relative * _spread(law))


def parameters(family: Family, p: Parameters, relative: Real) -> Json:
    fields = {name: near(value, relative) for name, value in family.write(p).items()}
    if "mean" in fields:
        fields["mean"] = place(family.law(*p), p[0], relative)
    return fields


def moments(law: Law, relative: Real) -> Json:
    sd = None if law.variance is None else mp.sqrt(law.variance)
    mean = place(law, law.mean, relative)
    return {"mean": mean, "variance": near(law.variance, relative), "sd": near(sd, relative)}


def point(law: Law, x: Real, relative: Real) -> Json:
    x = mpf(x)
    below, above = law.tails(x)
    height, shift = law.density(x), jitter(law, x)
    relative = max(relative, promise(tail=min(below, above) or 0.5))
    if law.discrete:
        change = abs(law.density(x - 1) - height) * shift if x else 0
    else:
        change = abs(law.density(x + shift) - height)
    return {
        "pmf" if law.discrete else "pdf": near(height, relative, change),
        "cdf": near(below, relative, height * shift),
        "sf": near(above, relative, height * shift if above else 0),
    }


def _at_tail(p: Real, relative: Real) -> Real:
    return max(relative, promise(tail=min(p, 1 - p)))


def interval(law: Law, level: float, relative: Real) -> Json:
    tail = (1 - mpf(level)) / 2
    ends = {"lower": law.quantile(tail), "upper": law.quantile(1 - tail)}
    return {name: place(law, x, _at_tail(tail, relative)) for name, x in ends.items()}


def _peak(law: Continuous | Mixture, level: float, relative: Real) -> Json:
    ends = law.shortest(mpf(level))
    if ends is None:
        return {"mode": None, "hdi": None}
    slack = max(1e-9, relative) * (ends[1] - ends[0])
    # A mixture's mode is found by search, like the ends. Any other has shape - 1 in it, which can cancel.
    cancelled = ROUNDING * abs(law.mean or 0) if law.mode not in law.support else 0
    return {
        "mode": near(law.mode, relative, slack if isinstance(law, Mixture) else cancelled),
        "hdi": {"lower": near(ends[0], ROUNDING, slack), "upper": near(ends[1], ROUNDING, slack)},
    }


def summary(law: Continuous | Mixture, level: float, asked: Json, relative: Real, peak: bool = True) -> Json:
    return {
        **moments(law, relative),
        **(_peak(law, level, relative) if peak else {}),
        "median": place(law, law.quantile(mpf(0.5)), relative),
        "interval": interval(law, level, relative),
        "quantiles": [
            {"value": place(law, law.quantile(mpf(p)), _at_tail(p, relative))}
            for p in asked.get("quantiles", [])
        ],
        "at": [point(law, x, relative) for x in asked.get("at", [])],
    }


def _risk(law: Law, p: Real, relative: Real) -> Json:
    value, relative = law.quantile(p), _at_tail(p, relative)
    excess = law.layer(value, mp.inf)
    return {
        "value": Near(value, 0) if law.discrete else place(law, value, relative),
        "tvar": None if excess is None else place(law, value + excess / (1 - p), relative),
    }


def _layer(law: Law, layer: Json, relative: Real) -> Json:
    attachment, limit = mpf(layer["attachment"]), mpf(layer.get("limit", mp.inf))
    above, shift = law.tails(attachment)[1], jitter(law, attachment)
    relative = max(relative, promise(tail=above or 0.5))
    return {
        "expected": near(law.layer(attachment, limit), relative, above * shift),
        "probability": near(above, relative, law.density(attachment) * shift if shift else 0),
    }


def predictive(law: Law, asked: Json, relative: Real) -> Json:
    relative = max(relative, promise(law.shapes))
    return {
        **moments(law, relative),
        "quantiles": [_risk(law, mpf(p), relative) for p in asked.get("quantiles", [])],
        "at": [point(law, x, relative) for x in asked.get("at", [])],
        "layers": [_layer(law, layer, relative) for layer in asked.get("layers", [])],
    }


def credibility(pair: Pair, prior: Parameters, totals: Totals, relative: Real) -> Json | None:
    structure = pair.structure(prior) if pair.family.proper(prior) else None
    if structure is None:
        return None
    (k, mean, vhm), (n, total, *_) = structure, totals
    unit = pair.predictive(pair.update(prior, totals))
    slack = relative * _spread(unit)
    return {
        "z": near(n / (n + k), relative),
        "k": near(k, relative),
        "prior_mean": near(mean, relative),
        "observed_mean": near(total / n, relative, slack) if n else None,
        "estimate": near(unit.mean, relative, slack),
        "relativity": near(unit.mean / mean, relative, slack / abs(mean)) if mean else None,
        "epv": None if vhm is None else near(k * vhm, relative),
        "vhm": near(vhm, relative),
        "pseudo_total": near(k * mean, relative),
    }


def result(pair: Pair, prior: Parameters, totals: Totals, body: Json) -> Json:
    """Nulls are left out, as a reply may leave them out."""
    posterior = pair.update(prior, totals)
    law, unit = pair.family.law(*posterior), pair.predictive(posterior)
    relative = accuracy(pair, prior, posterior)
    weights, spread = credibility(pair, prior, totals, relative) or {}, moments(law, relative)
    fields = {
        "posterior": parameters(pair.family, posterior, relative),
        "mean": spread["mean"],
        "sd": spread["sd"],
        **interval(law, body.get("level", 0.95), relative),
        "z": weights.get("z"),
        "estimate": place(unit, unit.mean, relative),
        "relativity": weights.get("relativity"),
        "prob_above": point(law, body["threshold"], relative)["sf"] if "threshold" in body else None,
    }
    return {name: value for name, value in fields.items() if value is not None}
