"""Plausible priors and data for each pair, in short decimals."""

import math
from random import Random

from oracle.catalogue import PAIRS
from oracle.families import BETA, GAMMA, INVERSE_GAMMA, NORMAL, NORMAL_INVERSE_GAMMA
from oracle.numeric import Json, Real

CORE = tuple(PAIRS)[:6]
CENSORABLE = ("gamma-exponential", "inverse-gamma-exponential", "gamma-pareto", "inverse-gamma-weibull")


def short(x: Real, digits: int = 6) -> float:
    return float(f"{float(x):.{digits}g}")


def between(rng: Random, low: float, high: float) -> float:
    """Log-uniform."""
    return short(math.exp(rng.uniform(math.log(low), math.log(high))))


def poisson(rng: Random, mean: float) -> int:
    if mean > 100:
        return round(rng.gauss(mean, math.sqrt(mean)))
    count = 0
    while (mean := mean - rng.expovariate(1)) > 0:
        count += 1
    return count


def binomial(rng: Random, trials: int, p: float) -> int:
    if trials < 1000:
        return sum(rng.random() < p for _ in range(trials))
    return min(max(round(rng.gauss(trials * p, math.sqrt(trials * p * (1 - p)))), 0), trials)


class Setting:
    """A pair with its known parameters, and a `centre` around which its unknown one lies."""

    def __init__(self, rng: Random, name: str) -> None:
        self.rng, self.name, self.family = rng, name, PAIRS[name].family
        self.located = self.family in (NORMAL, NORMAL_INVERSE_GAMMA)
        self.noise = between(rng, 0.3, 1.2) if "lognormal" in name else between(rng, 0.05, 200)
        if self.located:
            self.centre = rng.choice((-1, 1, 1)) * self.noise * rng.uniform(3, 8)
        elif self.family is BETA:
            self.centre = rng.uniform(0.15, 0.8)
        else:
            self.centre = between(rng, *((1, 4) if name == "gamma-pareto" else (0.05, 20)))
        spread = rng.choice(({"sd": self.noise}, {"variance": short(self.noise**2)}))
        known: dict[str, Json] = {
            "normal-normal": spread,
            "normal-lognormal": spread,
            "beta-negative-binomial": {"size": rng.choice((1, 2.5, 4))},
            "gamma-gamma": {"shape": between(rng, 0.6, 8)},
            "gamma-pareto": {"minimum": between(rng, 0.1, 1e4)},
            "inverse-gamma-weibull": {"shape": between(rng, 0.6, 3)},
            "normal-variance": {"mean": short(rng.uniform(-5, 20))},
        }
        self.likelihood = known.get(name, {})
        self.pair = PAIRS[name](self.likelihood)

    def body(self, **fields: object) -> Json:
        return {**({"likelihood": self.likelihood} if self.likelihood else {}), **fields}

    def nearby(self, spread: float = 0.3) -> float:
        return self.moved(self.rng.gauss(0, spread))

    def moved(self, step: float) -> float:
        """The parameter `step` from the centre: in noise units, log odds or logs."""
        if self.located:
            return self.centre + self.noise * step
        if self.family is BETA:
            return 1 / (1 + (1 / self.centre - 1) * math.exp(-step))
        return self.centre * math.exp(step)

    def prior(self, strength: float, spread: float = 0.3) -> Json:
        middle = self.nearby(spread)
        if self.family is GAMMA:
            second = self.rng.choice(({"rate": strength / middle}, {"scale": middle / strength}))
            fields = {"shape": strength, **second}
        elif self.family is BETA:
            total = strength / min(middle, 1 - middle)
            fields = {"alpha": total * middle, "beta": total * (1 - middle)}
        elif self.family is NORMAL:
            fields = {"mean": middle, "sd": self.noise / math.sqrt(strength)}
        elif self.family is NORMAL_INVERSE_GAMMA:
            kappa = strength * self.rng.uniform(0.2, 1)
            fields = {"mean": middle, "kappa": kappa, "shape": strength, "scale": strength * self.noise**2}
        elif self.family is INVERSE_GAMMA:
            fields = {"shape": strength, "scale": strength * middle}
        else:
            fields = {"shape": strength, "minimum": middle}
        return {name: short(value, 10 if name == "mean" else 6) for name, value in fields.items()}

    def _value(self, theta: float, sd: float) -> float:
        rng, known = self.rng, self.likelihood
        match self.name:
            case "gamma-exponential":
                return rng.expovariate(theta)
            case "inverse-gamma-exponential" | "inverse-gamma-weibull":
                return math.pow(rng.expovariate(1 / theta), 1 / known.get("shape", 1))
            case "gamma-gamma":
                return rng.gammavariate(known["shape"], 1 / theta)
            case "gamma-pareto":
                return float(known["minimum"]) * rng.paretovariate(theta)
            case "normal-variance":
                return rng.gauss(known["mean"], math.sqrt(theta))
            case "pareto-uniform":
                return rng.uniform(0, theta)
            case "normal-lognormal" | "lognormal-inverse-gamma":
                return rng.lognormvariate(theta, sd)
        return rng.gauss(theta, sd)

    def observations(self, theta: float, n: int, sd_factor: float = 1) -> Json:
        rng = self.rng
        table: Json
        if self.name == "gamma-poisson":
            exposure = [between(rng, 0.5 / self.centre, 4 / self.centre) for _ in range(n)]
            table = {"events": [poisson(rng, theta * e) for e in exposure], "exposure": exposure}
        elif self.name == "beta-binomial":
            trials = [rng.randint(1, 12) for _ in range(n)]
            table = {"successes": [binomial(rng, t, theta) for t in trials], "trials": trials}
        elif self.name == "beta-negative-binomial":
            rates = [rng.gammavariate(self.likelihood["size"], 1 / theta - 1) for _ in range(n)]
            table = {"counts": [poisson(rng, rate) for rate in rates]}
        else:
            digits = 10 if abs(theta) > 100 * self.noise else 6
            table = {"values": [short(self._value(theta, self.noise * sd_factor), digits) for _ in range(n)]}
            if self.name == "normal-normal" and rng.random() < 0.5:
                table["weights"] = [between(rng, 0.3, 3) for _ in range(n)]
        return {"observations": table}

    def incomplete(self, theta: float, n: int) -> Json:
        """Losses with deductibles, limits and flags. The first is always seen in full."""
        rng, floor = self.rng, self.likelihood.get("minimum", 0)
        values = self.observations(theta, n)["observations"]["values"]
        table = {
            "values": values,
            "truncated_at": [short(rng.choice((0, floor + (x - floor) * rng.random() / 2))) for x in values],
            "censored_at": [
                short(floor + (x - floor) * rng.choice((0.8, 1, 2, 5) if i else (3,)))
                for i, x in enumerate(values)
            ],
            "censored": [i > 0 and rng.random() < 0.2 for i in range(n)],
        }
        return {"observations": table}

    def totals(self, theta: float, n: int) -> Json:
        rng, known = self.rng, self.likelihood
        table: Json = {"n": n}
        if self.name == "gamma-poisson":
            exposure = short(n / self.centre)
            table = {"events": poisson(rng, theta * exposure), "exposure": exposure}
        elif self.name == "beta-binomial":
            table = {"successes": binomial(rng, n, theta), "trials": n}
        elif self.name == "beta-negative-binomial":
            table["sum"] = poisson(rng, rng.gammavariate(n * known["size"], 1 / theta - 1))
        elif self.name == "pareto-uniform":
            table["maximum"] = short(theta * rng.random() ** (1 / n), 12)
        elif self.name == "normal-variance":
            table["sum"] = short(rng.gammavariate(n / 2, 2 * theta), 12)
        elif self.family is GAMMA:
            table["sum"] = short(rng.gammavariate(n * known.get("shape", 1), 1 / theta), 12)
        elif self.family is INVERSE_GAMMA:
            table["sum"] = short(rng.gammavariate(n, theta), 12)
        else:
            table["mean"] = short(rng.gauss(theta, self.noise / math.sqrt(n)), 12)
            if self.family is NORMAL_INVERSE_GAMMA:
                table["sd"] = short(self.noise * math.sqrt(rng.gammavariate(n / 2, 2 / n)))
        return {"totals": table}


def scored(name: str, data: Json) -> bool:
    """Whether the data fix the evidence: the totals of a further pair lack its Jacobians."""
    return "observations" in data or ("totals" in data and name in CORE)
