# A Ray cluster on machines that you reach by ssh. Fill in the addresses, the user and the key,
# then run `ray up cluster/hosts.yaml` from the checkout. See docs/cluster.md.
#
# Every machine needs rsync, and the same Python, 3.11 or later and down to the patch, as `python3`.
cluster_name: distbn

provider:
  type: local
  head_ip: 192.0.2.10
  worker_ips: [192.0.2.11, 192.0.2.12]

auth:
  ssh_user: ubuntu
  # Ray copies this key to the head, so make one for the purpose.
  ssh_private_key: ~/.ssh/distbn

file_mounts:
  # The checkout, or a folder that holds one wheel, such as ./dist after `make wheel`.
  ~/distbn-source: .
rsync_exclude: ["**/.git", "**/.venv"]
rsync_filter: [.gitignore]

setup_commands:
  - python3 -m venv ~/distbn-env
  - grep -qs distbn-env ~/.bashrc || echo 'export PATH=~/distbn-env/bin:$PATH' >> ~/.bashrc
  # The second installation replaces an earlier build of the same version.
  - >-
    package=$(ls ~/distbn-source/*.whl 2>/dev/null || echo ~/distbn-source) &&
    ~/distbn-env/bin/python -m pip install --quiet "$package" &&
    ~/distbn-env/bin/python -m pip install --quiet --force-reinstall --no-deps "$package"

# `ray stop` ends every Ray process of this user on the machine, whoever started it.
head_start_ray_commands:
  - ray stop
  # Autoscaler v2 counts the head as one of the workers, and never restarts a host that was lost.
  - >-
    RAY_enable_autoscaler_v2=0
    ray start --head --port=6379 --autoscaling-config=~/ray_bootstrap_config.yaml --disable-usage-stats
worker_start_ray_commands:
  - ray stop
  - ray start --address=$RAY_HEAD_IP:6379
