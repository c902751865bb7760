# Three daemons behind a router. docs/deployment.md has the steps.
apiVersion: kustomize.config.k8s.io/v1beta1
kind: Kustomization
namespace: hearth

resources:
  - daemons.yaml
  - router.yaml
  # It needs the Prometheus Operator. Without that, take this line out.
  - monitor.yaml

images:
  # The Dockerfile's image. Give newName, to say where you have pushed it.
  - name: hearth
    newTag: 0.1.0

# Its name has a hash of the files, so a change to either replaces the routers.
configMapGenerator:
  - name: hearth-router
    files: [haproxy.cfg, namespaces.map]
