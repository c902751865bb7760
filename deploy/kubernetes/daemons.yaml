apiVersion: apps/v1
kind: StatefulSet
metadata:
  name: hearth
spec:
  # Each has a backend in haproxy.cfg, and a certificate in the secret.
  replicas: 3
  serviceName: hearth-daemons
  # They share nothing, so none waits for another to start.
  podManagementPolicy: Parallel
  selector:
    matchLabels: { app.kubernetes.io/name: hearth }
  template:
    metadata:
      labels: { app.kubernetes.io/name: hearth }
    spec:
      automountServiceAccountToken: false
      enableServiceLinks: false
      tolerations:
        - { key: nvidia.com/gpu, operator: Exists, effect: NoSchedule }
      securityContext:
        runAsNonRoot: true
        runAsUser: 10001
        runAsGroup: 10001
        fsGroup: 10001
        fsGroupChangePolicy: OnRootMismatch
        seccompProfile: { type: RuntimeDefault }
      containers:
        - name: hearthd
          image: hearth
          # After those of the image, which say where it listens.
          args:
            - --backend=cuda
            - --data-dir=/var/lib/hearth
            - --tokens=/etc/hearth/tokens
            - --tls-cert=/etc/hearth/$(POD_NAME).crt
            - --tls-key=/etc/hearth/$(POD_NAME).key
          env:
            - name: POD_NAME
              valueFrom: { fieldRef: { fieldPath: metadata.name } }
            # For `kubectl exec POD -- hearth ...`.
            - name: HEARTH_TOKEN
              valueFrom: { secretKeyRef: { name: hearth-daemons, key: admin-token } }
          ports:
            - { name: grpc, containerPort: 7411 }
            - { name: metrics, containerPort: 7412 }
          resources:
            # One thread polls the GPU while there is work.
            requests: { cpu: "2", memory: 8Gi }
            limits: { nvidia.com/gpu: 1 }
          # The kubelet's own gRPC probe cannot speak TLS, so these ask on the socket. A daemon is live
          # while it restores its data, however long that takes, and ready afterwards.
          startupProbe:
            exec: { command: [/hearth/deploy/ready, /run/hearth/socket, liveness] }
            periodSeconds: 2
            timeoutSeconds: 12
            failureThreshold: 150
          readinessProbe:
            exec: { command: [/hearth/deploy/ready, /run/hearth/socket] }
            periodSeconds: 5
            timeoutSeconds: 12
          # Slower than the daemon's own watchdog, which logs why it gives up.
          livenessProbe:
            exec: { command: [/hearth/deploy/ready, /run/hearth/socket, liveness] }
            periodSeconds: 10
            timeoutSeconds: 12
            failureThreshold: 6
          securityContext:
            allowPrivilegeEscalation: false
            readOnlyRootFilesystem: true
            capabilities: { drop: [ALL] }
          volumeMounts:
            - { name: data, mountPath: /var/lib/hearth }
            - { name: secrets, mountPath: /etc/hearth, readOnly: true }
            - { name: socket, mountPath: /run/hearth }
      volumes:
        - name: secrets
          secret: { secretName: hearth-daemons, defaultMode: 0440 }
        - name: socket
          emptyDir: { medium: Memory }
  volumeClaimTemplates:
    - metadata:
        name: data
      spec:
        accessModes: [ReadWriteOnce]
        # Two snapshots and the log, for a card of 80 GB.
        resources:
          requests: { storage: 256Gi }
---
# Gives each pod a name in DNS. It keeps the name while it drains or restores, when the daemon
# itself tells clients to try again.
apiVersion: v1
kind: Service
metadata:
  name: hearth-daemons
  labels: { app.kubernetes.io/name: hearth }
spec:
  clusterIP: None
  publishNotReadyAddresses: true
  selector: { app.kubernetes.io/name: hearth }
  ports:
    - { name: grpc, port: 7411, targetPort: grpc }
    - { name: metrics, port: 7412, targetPort: metrics }
---
# A client that went round the router could put a namespace on the wrong daemon.
apiVersion: networking.k8s.io/v1
kind: NetworkPolicy
metadata:
  name: hearth-daemons
spec:
  podSelector:
    matchLabels: { app.kubernetes.io/name: hearth }
  policyTypes: [Ingress]
  ingress:
    - from:
        - podSelector:
            matchLabels: { app.kubernetes.io/name: hearth-router }
      ports: [{ port: grpc }]
    # Metrics have no token, so they are for a Prometheus in this namespace or in `monitoring`.
    - from:
        - podSelector: {}
        - namespaceSelector:
            matchLabels: { kubernetes.io/metadata.name: monitoring }
      ports: [{ port: metrics }]
