"""Inference where measurements matter: a mixture Kalman filter (Chen and Liu 2000).

A particle is one configuration of the unknown discrete variables, with the exact normal
distribution of the unknown measurements. While every configuration has its particle, the answer is
exact. It is sampled once there are too many, or where a logistic model or a range bears on an
unknown measurement, and then only after all the observed measurements have been taken in.
"""
