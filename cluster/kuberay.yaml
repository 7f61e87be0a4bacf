# A campaign on Kubernetes, with KubeRay 1.6 or later. Fill in the image, which cluster/Dockerfile
# builds, and the bucket. Make the config map and the secret as docs/cluster.md says, then run
# `kubectl apply -f cluster/kuberay.yaml`.
#
# Its pods are checked against Kubernetes' schema, but it has never been run.
apiVersion: ray.io/v1
kind: RayJob
metadata:
  name: distbn
spec:
  entrypoint: distbn campaign run /spec/spec.toml --out s3://my-bucket/study
  # Each retry gets a new cluster, and runs only the cells that the bucket lacks.
  backoffLimit: 2
  shutdownAfterJobFinishes: true
  rayClusterSpec:
    rayVersion: "2.61.0"
    authOptions: { mode: token }
    headGroupSpec:
      # The driver runs here, and no cells.
      rayStartParams: { num-cpus: "0" }
      template:
        spec:
          containers:
            - name: head
              image: &image registry.example.com/distbn:latest
              resources:
                limits: { cpu: "2", memory: 4Gi }
              envFrom:
                - secretRef: { name: distbn-storage, optional: true }
              volumeMounts:
                - { name: spec, mountPath: /spec }
          volumes:
            - name: spec
              configMap: { name: distbn-spec }
    workerGroupSpecs:
      - groupName: workers
        replicas: 4
        minReplicas: 4
        maxReplicas: 4
        rayStartParams: {}
        template:
          spec:
            containers:
              - name: worker
                image: *image
                resources:
                  limits: { cpu: "8", memory: 16Gi }
