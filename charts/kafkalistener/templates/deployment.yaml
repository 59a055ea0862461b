apiVersion: apps/v1
kind: Deployment
metadata:
  name: {{ include "kafkalistener.name" . }}
  namespace: {{ .Release.Namespace | quote }}
  labels:
    {{- include "kafkalistener.labels" . | nindent 4 }}
spec:
  replicas: {{ .Values.replicas }}
  selector:
    matchLabels:
      {{- include "kafkalistener.selector" . | nindent 6 }}
  template:
    metadata:
      labels:
        {{- merge (include "kafkalistener.labels" . | fromYaml) (.Values.podLabels | default dict) | toYaml | nindent 8 }}
      {{- with .Values.podAnnotations }}
      annotations:
        {{- toYaml . | nindent 8 }}
      {{- end }}
    spec:
      serviceAccountName: {{ include "kafkalistener.name" . }}
      enableServiceLinks: false
      securityContext:
        runAsNonRoot: true
        seccompProfile:
          type: RuntimeDefault
      {{- range $field := list "imagePullSecrets" "nodeSelector" "tolerations" "affinity" "priorityClassName" }}
      {{- with index $.Values $field }}
      {{ $field }}:
        {{- toYaml . | nindent 8 }}
      {{- end }}
      {{- end }}
      topologySpreadConstraints:
        - maxSkew: 1
          topologyKey: kubernetes.io/hostname
          whenUnsatisfiable: ScheduleAnyway
          labelSelector:
            matchLabels:
              {{- include "kafkalistener.selector" . | nindent 14 }}
      containers:
        - name: operator
          image: {{ .Values.image | quote }}
          imagePullPolicy: {{ .Values.imagePullPolicy }}
          args:
            - operator
            - --lease={{ .Release.Namespace }}/{{ include "kafkalistener.name" . }}
            {{- range .Values.tenancy.namespaces }}
            - --namespace={{ . }}
            {{- end }}
            {{- if .Values.tenancy.namespacedGroupIds }}
            - --namespaced-group-ids
            {{- end }}
            {{- range .Values.tenancy.brokers }}
            - {{ printf "--allow-broker=%s" . | replace "$" "$$" | quote }}
            {{- end }}
            {{- range .Values.tenancy.oauthTokenUrls }}
            - {{ printf "--allow-token-url=%s" . | replace "$" "$$" | quote }}
            {{- end }}
          env:
            - name: KAFKALISTENER_IMAGE
              value: {{ .Values.image | quote }}
            # glibc would give each thread an arena of its own, and hold on to the memory in it.
            - name: MALLOC_ARENA_MAX
              value: "2"
          ports:
            - name: metrics
              containerPort: 9464
          startupProbe:
            httpGet: {path: /live, port: metrics}
            periodSeconds: 1
            timeoutSeconds: 5
            failureThreshold: 180
          readinessProbe:
            httpGet: {path: /ready, port: metrics}
            periodSeconds: 2
            timeoutSeconds: 5
          livenessProbe:
            httpGet: {path: /live, port: metrics}
            timeoutSeconds: 5
            failureThreshold: 6
          resources:
            {{- toYaml .Values.resources | nindent 12 }}
          securityContext:
            allowPrivilegeEscalation: false
            readOnlyRootFilesystem: true
            capabilities:
              drop: [ALL]
          terminationMessagePolicy: FallbackToLogsOnError
          volumeMounts:
            - name: tmp
              mountPath: /tmp
      volumes:
        - name: tmp
          emptyDir: {}
