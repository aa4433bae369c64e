apiVersion: kustomize.config.k8s.io/v1beta1
kind: Kustomization
resources: [dashboard.yaml, generate.yaml, write.yaml, validate.yaml]
images:
  - { name: specmill, newName: registry.example.com/specmill, newTag: 0.1.0 }
