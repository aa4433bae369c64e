apiVersion: apps/v1
kind: Deployment
metadata:
  name: specmill-dashboard
spec:
  selector:
    matchLabels: { app: specmill, role: dashboard }
  template:
    metadata:
      labels: { app: specmill, role: dashboard }
    spec:
      terminationGracePeriodSeconds: 150
      automountServiceAccountToken: false
      enableServiceLinks: false
      securityContext: { runAsNonRoot: true, runAsUser: 1000, fsGroup: 1000 }
      containers:
        - name: specmill
          image: specmill
          args: [serve, --host, 0.0.0.0, --port, "3000"]
          ports: [{ name: http, containerPort: 3000 }]
          envFrom:
            - secretRef: { name: specmill }
          startupProbe: { httpGet: { path: /healthz, port: http }, periodSeconds: 2, failureThreshold: 60 }
          livenessProbe: { httpGet: { path: /healthz, port: http }, timeoutSeconds: 5, failureThreshold: 6 }
          readinessProbe: { httpGet: { path: /readyz, port: http }, timeoutSeconds: 5 }
          resources:
            requests: { cpu: 250m, memory: 512Mi }
            limits: { memory: 1Gi }
          securityContext:
            allowPrivilegeEscalation: false
            capabilities: { drop: [ALL] }
          volumeMounts: [{ name: home, mountPath: /var/lib/specmill }]
      volumes: [{ name: home, emptyDir: {} }]
---
apiVersion: v1
kind: Service
metadata:
  name: specmill-dashboard
  labels: { app: specmill }
spec:
  selector: { app: specmill, role: dashboard }
  ports: [{ name: http, port: 80, targetPort: http }]
---
apiVersion: monitoring.coreos.com/v1
kind: ServiceMonitor
metadata:
  name: specmill
spec:
  selector:
    matchLabels: { app: specmill }
  endpoints:
    - port: http
      interval: 15s
      authorization:
        credentials: { name: specmill, key: SPECMILL_TOKEN }
