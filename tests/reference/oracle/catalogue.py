"""The pairs by their names in the API. The Dirichlet is handled as one beta-binomial a category."""

from . import amount_pairs, count_pairs, normal_pairs
from .numeric import Json
from .pair import Pair

PAIRS: dict[str, type[Pair]] = {
    "gamma-poisson": count_pairs.GammaPoisson,
    "beta-binomial": count_pairs.BetaBinomial,
    "normal-normal": normal_pairs.NormalNormal,
    "gamma-exponential": amount_pairs.GammaExponential,
    "inverse-gamma-exponential": amount_pairs.InverseGammaExponential,
    "normal-inverse-gamma": normal_pairs.NormalInverseGamma,
    "beta-negative-binomial": count_pairs.BetaNegativeBinomial,
    "gamma-gamma": amount_pairs.GammaGamma,
    "gamma-pareto": amount_pairs.GammaPareto,
    "inverse-gamma-weibull": amount_pairs.InverseGammaWeibull,
    "normal-lognormal": normal_pairs.NormalLognormal,
    "lognormal-inverse-gamma": normal_pairs.LognormalInverseGamma,
    "normal-variance": normal_pairs.NormalVariance,
    "pareto-uniform": amount_pairs.ParetoUniform,
}


def pair_for(name: str, body: Json) -> Pair:
    return PAIRS[name](body.get("likelihood") or {})
