# A Ray cluster on EC2: one head, and spot workers that come and go with `--workers`. Fill in the
# region and the image, then run `ray up cluster/aws.yaml` from the checkout. See docs/cluster.md.
#
# This file is checked against Ray's schema, but has not been run on AWS.
cluster_name: distbn
max_workers: 8
upscaling_speed: 8
idle_timeout_minutes: 5

provider:
  type: aws
  region: us-west-2
  cache_stopped_nodes: false

auth:
  ssh_user: ubuntu

available_node_types:
  # The driver runs here, so it is not a spot instance. Ray gives it a role that may use S3.
  head:
    resources: {}
    node_config:
      InstanceType: m7i.xlarge
      ImageId: &image ami-00000000000000000 # Ubuntu 24.04 for amd64, in your region
      BlockDeviceMappings: &disk
        - DeviceName: /dev/sda1
          Ebs: { VolumeSize: 50 }
  worker:
    min_workers: 0
    max_workers: 8
    resources: {}
    node_config:
      InstanceType: c7i.4xlarge
      ImageId: *image
      BlockDeviceMappings: *disk
      InstanceMarketOptions: { MarketType: spot }
head_node_type: head

file_mounts:
  # The checkout, or a folder that holds one wheel, such as ./dist after `make wheel`.
  ~/distbn-source: .
rsync_exclude: ["**/.git", "**/.venv"]
rsync_filter: [.gitignore]

setup_commands:
  - cloud-init status --wait || true
  - sudo apt-get update -q && sudo apt-get install -qy python3-venv
  - python3 -m venv ~/distbn-env
  - grep -qs distbn-env ~/.bashrc || echo 'export PATH=~/distbn-env/bin:$PATH' >> ~/.bashrc
  # The second installation replaces an earlier build of the same version.
  - >-
    package=$(ls ~/distbn-source/*.whl 2>/dev/null || echo ~/distbn-source) &&
    ~/distbn-env/bin/python -m pip install --quiet "$package" &&
    ~/distbn-env/bin/python -m pip install --quiet --force-reinstall --no-deps "$package"
head_setup_commands:
  - ~/distbn-env/bin/python -m pip install --quiet boto3

head_start_ray_commands:
  - ray stop
  - >-
    ulimit -n 65536;
    ray start --head --port=6379 --autoscaling-config=~/ray_bootstrap_config.yaml --disable-usage-stats
worker_start_ray_commands:
  - ray stop
  - ulimit -n 65536; ray start --address=$RAY_HEAD_IP:6379
