"""Questions to a fitted network: evidence, interventions, and how sure an answer is."""
