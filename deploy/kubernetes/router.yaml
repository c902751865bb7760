apiVersion: apps/v1
kind: Deployment
metadata:
  name: hearth-router
spec:
  replicas: 2
  selector:
    matchLabels: { app.kubernetes.io/name: hearth-router }
  template:
    metadata:
      labels: { app.kubernetes.io/name: hearth-router }
    spec:
      automountServiceAccountToken: false
      enableServiceLinks: false
      # How long a router that is being replaced goes on serving the calls that it has.
      terminationGracePeriodSeconds: 60
      topologySpreadConstraints:
        - maxSkew: 1
          topologyKey: kubernetes.io/hostname
          whenUnsatisfiable: ScheduleAnyway
          labelSelector:
            matchLabels: { app.kubernetes.io/name: hearth-router }
      securityContext:
        runAsNonRoot: true
        runAsUser: 99
        runAsGroup: 99
        fsGroup: 99
        seccompProfile: { type: RuntimeDefault }
      containers:
        - name: haproxy
          image: haproxy:2.6
          command: [haproxy, -db, -f, /etc/haproxy/haproxy.cfg]
          env:
            - name: POD_NAMESPACE
              valueFrom: { fieldRef: { fieldPath: metadata.namespace } }
            - name: DAEMONS
              value: hearth-daemons.$(POD_NAMESPACE).svc.cluster.local
          ports:
            - { name: grpc, containerPort: 7411 }
            - { name: probe, containerPort: 7413 }
          resources:
            requests: { cpu: 500m, memory: 256Mi }
          # Neither depends on the daemons: one that is down must not take the others' router away.
          readinessProbe:
            httpGet: { path: /ready, port: probe }
            periodSeconds: 2
          livenessProbe:
            httpGet: { path: /ready, port: probe }
          securityContext:
            allowPrivilegeEscalation: false
            readOnlyRootFilesystem: true
            capabilities: { drop: [ALL] }
          volumeMounts:
            - { name: configuration, mountPath: /etc/haproxy, readOnly: true }
            - { name: secrets, mountPath: /etc/hearth, readOnly: true }
      volumes:
        - name: configuration
          configMap: { name: hearth-router }
        - name: secrets
          secret: { secretName: hearth-router, defaultMode: 0440 }
---
# What clients connect to.
apiVersion: v1
kind: Service
metadata:
  name: hearth
spec:
  selector: { app.kubernetes.io/name: hearth-router }
  ports:
    - { name: grpc, port: 7411, targetPort: grpc }
