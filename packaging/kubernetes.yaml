# Three memrt daemons on one log in Kafka. docs/reference/deployment.md has the steps.
# Set the image, in both places, and MEMRT_LOG.
apiVersion: v1
kind: ConfigMap
metadata:
  name: memrt
data:
  # Any variable that `memrt config --all` lists. Kafka's credentials go in the Secret named memrt.
  MEMRT_LOG: kafka://kafka:9092/memory
  MEMRT_KAFKA_TLS: "true"
  MEMRT_LOG_FORMAT: json
  MEMRT_RESIDENT_MEMORY: 1GiB
---
# For clients. Any daemon takes any request.
apiVersion: v1
kind: Service
metadata:
  name: memrt
spec:
  selector: {app.kubernetes.io/name: memrt}
  ports:
    - {name: https, port: 7733, targetPort: https}
---
# Gives each daemon the name at which the others, and Prometheus, reach it.
apiVersion: v1
kind: Service
metadata:
  name: memrt-peers
spec:
  clusterIP: None
  publishNotReadyAddresses: true
  selector: {app.kubernetes.io/name: memrt}
  ports:
    - {name: https, port: 7733, targetPort: https}
---
apiVersion: policy/v1
kind: PodDisruptionBudget
metadata:
  name: memrt
spec:
  maxUnavailable: 1
  selector:
    matchLabels: {app.kubernetes.io/name: memrt}
---
apiVersion: apps/v1
kind: StatefulSet
metadata:
  name: memrt
spec:
  replicas: 3
  serviceName: memrt-peers
  podManagementPolicy: Parallel
  # Gives a restarted daemon time to catch up as a standby, before the next one stops.
  minReadySeconds: 30
  selector:
    matchLabels: {app.kubernetes.io/name: memrt}
  template:
    metadata:
      labels: {app.kubernetes.io/name: memrt}
    spec:
      # The Service's variables would begin with MEMRT_ too.
      enableServiceLinks: false
      automountServiceAccountToken: false
      terminationGracePeriodSeconds: 60
      securityContext:
        runAsNonRoot: true
        fsGroup: 65532
        fsGroupChangePolicy: OnRootMismatch
        seccompProfile: {type: RuntimeDefault}
      topologySpreadConstraints:
        - maxSkew: 1
          topologyKey: kubernetes.io/hostname
          whenUnsatisfiable: ScheduleAnyway
          labelSelector:
            matchLabels: {app.kubernetes.io/name: memrt}
      containers:
        - name: memrt
          image: registry.example.com/memrt:latest
          args:
            - serve
            - --listen=:7733
            - --advertise=https://$(POD).memrt-peers.$(NAMESPACE).svc:7733
            - --tls-cert=/etc/memrt/tls/tls.crt
            - --tls-key=/etc/memrt/tls/tls.key
          env:
            - name: POD
              valueFrom: {fieldRef: {fieldPath: metadata.name}}
            - name: NAMESPACE
              valueFrom: {fieldRef: {fieldPath: metadata.namespace}}
          envFrom:
            - configMapRef: {name: memrt}
            - secretRef: {name: memrt, optional: true}
          ports:
            - {name: https, containerPort: 7733}
          startupProbe:
            httpGet: {path: /healthz, port: https, scheme: HTTPS}
            periodSeconds: 5
            failureThreshold: 120
          livenessProbe:
            httpGet: {path: /healthz, port: https, scheme: HTTPS}
            timeoutSeconds: 5
            failureThreshold: 6
          readinessProbe:
            httpGet: {path: /readyz, port: https, scheme: HTTPS}
            periodSeconds: 5
            timeoutSeconds: 5
          resources:
            requests: {cpu: "1", memory: 2Gi}
            limits: {memory: 4Gi}
          securityContext:
            allowPrivilegeEscalation: false
            readOnlyRootFilesystem: true
            capabilities: {drop: [ALL]}
          volumeMounts:
            - {name: data, mountPath: /var/lib/memrt}
            - {name: tmp, mountPath: /tmp}
            - {name: tls, mountPath: /etc/memrt/tls, readOnly: true}
      volumes:
        - name: tmp
          emptyDir: {}
        - name: tls
          secret: {secretName: memrt-tls}
  volumeClaimTemplates:
    - metadata:
        name: data
      spec:
        accessModes: [ReadWriteOnce]
        resources:
          requests: {storage: 20Gi}
---
# A daemon on loopback, in which to make the first token. The others do not start until there is one.
apiVersion: apps/v1
kind: Deployment
metadata:
  name: memrt-setup
spec:
  replicas: 0
  selector:
    matchLabels: {app.kubernetes.io/name: memrt-setup}
  template:
    metadata:
      labels: {app.kubernetes.io/name: memrt-setup}
    spec:
      enableServiceLinks: false
      automountServiceAccountToken: false
      securityContext:
        runAsNonRoot: true
        fsGroup: 65532
        seccompProfile: {type: RuntimeDefault}
      containers:
        - name: memrt
          image: registry.example.com/memrt:latest
          args: [serve]
          envFrom:
            - configMapRef: {name: memrt}
            - secretRef: {name: memrt, optional: true}
          readinessProbe:
            exec: {command: [memrt, whoami, --server, "http://127.0.0.1:7733"]}
            timeoutSeconds: 10
          securityContext:
            allowPrivilegeEscalation: false
            readOnlyRootFilesystem: true
            capabilities: {drop: [ALL]}
          volumeMounts:
            - {name: data, mountPath: /var/lib/memrt}
            - {name: tmp, mountPath: /tmp}
      volumes:
        - name: data
          emptyDir: {}
        - name: tmp
          emptyDir: {}
