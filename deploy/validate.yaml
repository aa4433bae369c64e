apiVersion: apps/v1
kind: Deployment
metadata:
  name: specmill-validate
spec:
  selector:
    matchLabels: { app: specmill, role: validate }
  template:
    metadata:
      labels: { app: specmill, role: validate }
    spec:
      terminationGracePeriodSeconds: 150
      automountServiceAccountToken: false
      hostUsers: false
      enableServiceLinks: false
      securityContext: { runAsNonRoot: true, runAsUser: 1000, fsGroup: 1000 }
      containers:
        - name: specmill
          image: specmill
          args:
            [
              worker,
              --stage,
              validate,
              --concurrency,
              "2",
              --grace,
              "130",
              --require-sandbox,
              --host,
              0.0.0.0,
              --port,
              "3000",
            ]
          ports: [{ name: http, containerPort: 3000 }]
          envFrom:
            - secretRef: { name: specmill }
          startupProbe: { httpGet: { path: /healthz, port: http }, periodSeconds: 2, failureThreshold: 60 }
          livenessProbe: { httpGet: { path: /healthz, port: http }, timeoutSeconds: 5, failureThreshold: 6 }
          readinessProbe: { httpGet: { path: /readyz, port: http }, timeoutSeconds: 5 }
          resources:
            requests: { cpu: 1, memory: 512Mi }
            limits: { memory: 4Gi }
          securityContext:
            allowPrivilegeEscalation: false
            capabilities: { drop: [ALL] }
            # Bubblewrap makes namespaces and mounts /proc, which the default profiles forbid.
            seccompProfile: { type: Unconfined }
            appArmorProfile: { type: Unconfined }
            procMount: Unmasked
          volumeMounts: [{ name: home, mountPath: /var/lib/specmill }]
      volumes: [{ name: home, emptyDir: {} }]
---
apiVersion: keda.sh/v1alpha1
kind: ScaledObject
metadata:
  name: specmill-validate
spec:
  scaleTargetRef: { name: specmill-validate }
  minReplicaCount: 1
  maxReplicaCount: 20
  triggers:
    - type: prometheus
      metadata:
        serverAddress: http://prometheus-operated.monitoring:9090
        # Every job has a priority, so few are ever "waiting". Every pod reports the same figures, hence max.
        query: sum(max by (state) (specmill_queue_jobs{queue="validate",state=~"waiting|prioritized|active"}))
        threshold: "2"
