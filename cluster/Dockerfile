# An image with distbn and Ray, for kuberay.yaml or for one machine. From the checkout:
#
#     docker build --file cluster/Dockerfile --tag distbn .
#
# This file passes hadolint, but no image has been built from it. See docs/cluster.md.
FROM python:3.11-slim-bookworm

# KubeRay's probes call wget. Debian drops old versions, so a pinned one would break the build.
# hadolint ignore=DL3008
RUN apt-get update \
    && apt-get install --yes --no-install-recommends wget \
    && rm -rf /var/lib/apt/lists/*

# The same as rayVersion in kuberay.yaml.
ARG RAY=2.61.0
WORKDIR /opt/distbn
COPY pyproject.toml README.md LICENSE ./
COPY cluster cluster
COPY distbn distbn
COPY ensemble ensemble
COPY islands islands
RUN pip install --no-cache-dir "ray[default]==${RAY}" /opt/distbn

# With this file in its home folder, Ray's head does not query cloud metadata services.
RUN useradd --create-home --uid 1000 distbn \
    && echo '{}' >/home/distbn/ray_bootstrap_config.yaml
ENV RAY_USAGE_STATS_ENABLED=0 RAY_USAGE_STATS_REPORT_URL=disabled://
USER 1000
WORKDIR /home/distbn
CMD ["distbn", "--help"]
