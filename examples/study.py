"""From a table to an answer: learn a network, see how far to trust its arcs, and query it."""

import distbn

table = distbn.load("asia").sample(5000)  # or the path of your own file
knowledge = {"tiers": [["asia", "smoke"], ["tub", "lung", "bronc"], ["either"], ["xray", "dysp"]]}

result = distbn.learn(table, knowledge=knowledge)
print(f"{len(result.network.arcs)} arcs, BIC {result.score:,.1f}")

ensemble = distbn.learn_ensemble(table, knowledge=knowledge, resamples=20)
print(ensemble.strengths.head(8))

print(result.network.query("lung", given={"smoke": "yes", "xray": "yes"}))
print(f"Edits from the true network: {distbn.compare(result, 'asia').shd_dag}")
