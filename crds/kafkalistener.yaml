# Generated from operator/kafkalistener/api by `make generate`. Do not edit.
apiVersion: apiextensions.k8s.io/v1
kind: CustomResourceDefinition
metadata:
  name: kafkalisteners.kafkalistener.dev
spec:
  group: kafkalistener.dev
  scope: Namespaced
  names:
    kind: KafkaListener
    plural: kafkalisteners
    singular: kafkalistener
    shortNames:
    - kl
  versions:
  - name: v1alpha1
    served: true
    storage: true
    additionalPrinterColumns:
    - name: Topic
      type: string
      jsonPath: .status.topics
      priority: 0
    - name: Pods
      type: integer
      jsonPath: .status.replicas
      priority: 0
    - name: Partitions
      type: integer
      jsonPath: .status.partitions
      priority: 0
    - name: Lag
      type: integer
      jsonPath: .status.lag
      priority: 0
    - name: Delay
      type: string
      jsonPath: .status.delay
      priority: 0
    - name: State
      type: string
      jsonPath: .status.groupState
      priority: 0
    - name: Ready
      type: string
      jsonPath: .status.conditions[?(@.type=="Ready")].status
      priority: 0
    - name: Age
      type: date
      jsonPath: .metadata.creationTimestamp
      priority: 0
    - name: Group
      type: string
      jsonPath: .status.groupId
      priority: 1
    - name: Message
      type: string
      jsonPath: .status.conditions[?(@.type=="Ready")].message
      priority: 1
    subresources:
      status: {}
      scale:
        specReplicasPath: .spec.concurrency
        statusReplicasPath: .status.replicas
        labelSelectorPath: .status.selector
    schema:
      openAPIV3Schema:
        description: A Kafka consumer group that the operator runs, scales on lag and watches.
        type: object
        required:
        - spec
        properties:
          spec:
            description: What to read, and how.
            properties:
              bootstrapServers:
                description: The brokers, as comma-separated `host:port`. The operator connects too, and looks a
                  bare Service name up in the listener's namespace.
                maxLength: 4096
                type: string
              topic:
                maxLength: 249
                pattern: ^[A-Za-z0-9._-]+$
                type: string
                description: The topic to read. Set exactly one of `topic`, `topics`, `topicPattern` and `topicPartitions`.
              topics:
                items:
                  maxLength: 249
                  pattern: ^[A-Za-z0-9._-]+$
                  type: string
                maxItems: 1000
                minItems: 1
                type: array
                description: Several topics to read.
              topicPattern:
                maxLength: 1024
                minLength: 1
                type: string
                description: An RE2 pattern. Every topic whose whole name matches is read, except names that start
                  with `__`.
              topicPartitions:
                items:
                  description: Some partitions of one topic.
                  properties:
                    topic:
                      description: The topic.
                      maxLength: 249
                      pattern: ^[A-Za-z0-9._-]+$
                      type: string
                    partitions:
                      maximum: 9999
                      minimum: 0
                      maxLength: 4096
                      pattern: ^[ \t\r\n]*[0-9]{1,4}([ \t\r\n]*-[ \t\r\n]*[0-9]{1,4})?([ \t\r\n]*,[ \t\r\n]*[0-9]{1,4}([
                        \t\r\n]*-[ \t\r\n]*[0-9]{1,4})?)*[ \t\r\n]*$
                      x-kubernetes-int-or-string: true
                      description: Partition numbers and ranges, such as `"0-3,7"`.
                  required:
                  - topic
                  - partitions
                  type: object
                maxItems: 100
                minItems: 1
                type: array
                description: Read only these partitions. The pods share them evenly.
              partitions:
                maximum: 10000
                minimum: 1
                type: integer
                description: 'With `topic`: the partition count that you expect. If the broker''s differs, status
                  says so and the smaller one sets the cap. All partitions are read either way. Default: the broker''s
                  count.'
              groupId:
                maxLength: 512
                pattern: ^[^\x00-\x1f]+$
                type: string
                description: 'The consumer group; immutable. Pods of one listener share the records, and listeners
                  with different groups each get them all. Required for your own consumer. Default: `<namespace>.<name>`.'
              groupProtocol:
                enum:
                - classic
                - consumer
                type: string
                description: '`consumer` is KIP-848, which needs Kafka 4. Default: `classic`.'
              assignor:
                enum:
                - cooperative-sticky
                - range
                - roundrobin
                type: string
                description: 'How the classic protocol deals partitions out. To join a live group, name the one
                  that it uses. Default: `cooperative-sticky`.'
              autoOffsetReset:
                enum:
                - earliest
                - latest
                - error
                type: string
                description: 'Where a partition with no valid commit starts. `latest` applies once: if the group
                  has no commits, every partition''s end is committed before any pod starts, and from then on it
                  means `earliest`. `error` stops the pods. With `workloadRef` it only tells the operator what your
                  consumer does. Default: `earliest`, or `latest` with `workloadRef`.'
              concurrency:
                default: 1
                description: 'The fewest pods to run, reduced to the cap with an event. `kubectl scale` sets it.
                  0 lets the listener sleep while the topic is idle. Default: 1.'
                maximum: 10000
                type: integer
              consumersPerPod:
                maximum: 10000
                minimum: 1
                type: integer
                description: 'How many members of the group each pod of your own consumer runs. The cap is divided
                  by it. Default: 1.'
              ackMode:
                enum:
                - RECORD
                - record
                - BATCH
                - batch
                - TIME
                - time
                - COUNT
                - count
                - COUNT_TIME
                - count_time
                - count-time
                - MANUAL
                - manual
                - MANUAL_IMMEDIATE
                - manual_immediate
                - manual-immediate
                - AUTO
                - auto
                type: string
                description: 'When finished records are committed: `RECORD`, `BATCH`, `TIME`, `COUNT`, `COUNT_TIME`,
                  `MANUAL`, `MANUAL_IMMEDIATE` or `AUTO`. Spring''s lower-case spellings work too. Default: `BATCH`.'
              ackCount:
                maximum: 1000000000
                minimum: 1
                type: integer
                description: 'With `COUNT` or `COUNT_TIME`: the records between commits. Default: 1.'
              ackTime:
                maxLength: 32
                pattern: ^(([0-9]+(?:\.[0-9]+)?)(ms|s|m|h))+$
                type: string
                description: 'With `TIME`, `COUNT_TIME` or `AUTO`: the time between commits. Default: `5s`.'
              maxBatchSize:
                maximum: 100000
                minimum: 1
                type: integer
                description: 'The most records in one batch. Default: 500.'
              delivery:
                enum:
                - AtLeastOnce
                - AtMostOnce
                - ExactlyOnce
                type: string
                description: '`AtMostOnce` commits a record before it is handled. `ExactlyOnce` uses Kafka transactions
                  if there is an `outputTopic`, and otherwise offsets that the handler keeps in its database. Default:
                  `AtLeastOnce`.'
              ordering:
                enum:
                - Partition
                - Key
                - Unordered
                type: string
                description: 'Which records are handled one after another: those of a partition, those of a key,
                  or none. Default: `Partition`.'
              maxInFlight:
                maximum: 4096
                minimum: 1
                type: integer
                description: 'How many handler calls a pod runs at once. Default: 1, or 64 with `Key` or `Unordered`.'
              outputTopic:
                maxLength: 249
                pattern: ^[A-Za-z0-9._-]+$
                type: string
                description: What the handler returns is produced here before the input is committed. It must exist.
              idHeader:
                maxLength: 256
                minLength: 1
                type: string
                description: 'The header that gives `record.id`, for handlers that deduplicate. Default: the id
                  is the topic, partition and offset.'
              onError:
                description: What happens to a record that fails. By default it is retried for ever.
                properties:
                  attempts:
                    maximum: 1000000
                    minimum: 1
                    type: integer
                    description: 'With `deadLetterTopic` or `skip`: the calls after which a record leaves. Default:
                      5.'
                  backoff:
                    maxLength: 32
                    pattern: ^(([0-9]+(?:\.[0-9]+)?)(ms|s|m|h))+$
                    type: string
                    description: 'The wait before the first retry. It doubles each time, with jitter. Default: `200ms`.'
                  maxBackoff:
                    maxLength: 32
                    pattern: ^(([0-9]+(?:\.[0-9]+)?)(ms|s|m|h))+$
                    type: string
                    description: 'The longest wait between retries. Default: `30s`, or `backoff` if that is longer.'
                  deadLetterTopic:
                    maxLength: 249
                    pattern: ^[A-Za-z0-9._-]+$
                    type: string
                    description: Where a record goes when it leaves, with its original bytes and Spring's headers.
                      It must exist.
                  skip:
                    type: boolean
                    description: 'Drop a record when it leaves. Default: false.'
                  maxConsecutive:
                    maximum: 1000000000
                    minimum: 1
                    type: integer
                    description: 'When this many records in a row of one partition have left, other than by `Reject`,
                      the next is retried until one succeeds or the limit is raised. Default: 100.'
                type: object
                x-kubernetes-validations:
                - message: set one of deadLetterTopic and skip, not both
                  rule: '!has(self.deadLetterTopic) || !(has(self.skip) && self.skip)'
                - message: 'attempts and maxConsecutive need deadLetterTopic or skip: true to say where a record
                    then goes'
                  rule: '!(has(self.attempts) || has(self.maxConsecutive)) || has(self.deadLetterTopic) || (has(self.skip)
                    && self.skip)'
                - message: backoff must be longer than zero
                  rule: '!has(self.backoff) || self.backoff.matches(''[1-9]'')'
                - message: maxBackoff must be longer than zero
                  rule: '!has(self.maxBackoff) || self.maxBackoff.matches(''[1-9]'')'
                - message: backoff is longer than maxBackoff; lower the one or raise the other
                  rule: '!has(self.backoff) || !has(self.maxBackoff) || duration(self.backoff) <= duration(self.maxBackoff)'
              handler:
                description: 'The code that gets the records. Without it or `workloadRef` the listener is a preview:
                  it logs each record''s position and size, and reads as group `<groupId>.preview`, so the real
                  group misses nothing.'
                properties:
                  python:
                    maxLength: 512
                    type: string
                    description: A function or class, as `module:name`. It is imported from the container's working
                      directory.
                  http:
                    description: Post each record to the container in `image`, over loopback, as a CloudEvent.
                    properties:
                      port:
                        description: The port that the container listens on.
                        maximum: 65535
                        minimum: 1
                        type: integer
                      path:
                        maxLength: 1024
                        pattern: ^/[!-~]*$
                        type: string
                        description: 'The path to post to. Default: `/`.'
                      timeout:
                        maxLength: 32
                        pattern: ^(([0-9]+(?:\.[0-9]+)?)(ms|s|m|h))+$
                        type: string
                        description: 'How long one call may take. Default: `30s`.'
                      contentType:
                        maxLength: 256
                        pattern: ^[!-~]+/[ -~]+$
                        type: string
                        description: 'The type of records that have no `content-type` header. Default: `application/octet-stream`.'
                    required:
                    - port
                    type: object
                    x-kubernetes-validations:
                    - message: port 9464 serves the consumer's metrics; use another
                      rule: self.port != 9464
                    - message: timeout must be longer than zero
                      rule: '!has(self.timeout) || self.timeout.matches(''[1-9]'')'
                  external:
                    description: Write `{}` to run your own consumer from `image`, configured through `KAFKA_*`
                      and `SPRING_KAFKA_*` variables.
                    properties: {}
                    type: object
                  configMap:
                    maxLength: 253
                    pattern: ^[a-z0-9]([-.a-z0-9]*[a-z0-9])?$
                    type: string
                    description: A ConfigMap whose keys are the handler's files. It becomes the working directory,
                      so no image build is needed. Editing it rolls the pods.
                type: object
                x-kubernetes-validations:
                - message: set exactly one of python, http and external
                  rule: '[has(self.python), has(self.http), has(self.external)].exists_one(written, written)'
                - message: python must be module:name, such as billing.orders:handle
                  rule: '!has(self.python) || self.python.matches(''^[A-Za-z_][A-Za-z0-9_.-]*:[A-Za-z_][A-Za-z0-9_.]*$'')'
                - message: configMap holds a python handler; remove it
                  rule: '!has(self.configMap) || has(self.python)'
              workloadRef:
                description: A Deployment that already runs your own consumer; immutable. The operator only scales
                  and watches it.
                properties:
                  name:
                    description: The Deployment, in the listener's namespace.
                    maxLength: 253
                    pattern: ^[a-z0-9]([-.a-z0-9]*[a-z0-9])?$
                    type: string
                required:
                - name
                type: object
              scaling:
                description: How the number of pods follows the lag.
                properties:
                  targetDelay:
                    maxLength: 32
                    pattern: ^(([0-9]+(?:\.[0-9]+)?)(ms|s|m|h))+$
                    type: string
                    description: 'How long a record may wait before it is handled. Default: `30s`.'
                  maxReplicas:
                    maximum: 10000
                    minimum: 1
                    type: integer
                    description: 'The most pods to run. Equal to `concurrency`, it fixes the size. Default: the
                      cap.'
                  mode:
                    enum:
                    - Auto
                    - Observe
                    type: string
                    description: '`Observe` reports the size that it would choose in `status.recommendation`, and
                      keeps `concurrency` pods or leaves a `workloadRef` alone. Default: `Auto`.'
                  maxPartitions:
                    maximum: 10000
                    minimum: 1
                    type: integer
                    description: 'Lets the operator add partitions to `topic`, up to this many, after sustained
                      overload at the cap. Keys then move between partitions, and it cannot be undone. Default:
                      the topic is never touched.'
                type: object
                x-kubernetes-validations:
                - message: targetDelay must be longer than zero
                  rule: '!has(self.targetDelay) || self.targetDelay.matches(''[1-9]'')'
              alerts:
                description: How the shipped Prometheus rules treat this listener.
                properties:
                  enabled:
                    type: boolean
                    description: '`false` keeps every alert about this listener from firing. Default: true.'
                  maxDelay:
                    maxLength: 32
                    pattern: ^(([0-9]+(?:\.[0-9]+)?)(ms|s|m|h))+$
                    type: string
                    description: 'The delay at which an alert fires. Default: 10 times `scaling.targetDelay`.'
                  labels:
                    maxProperties: 16
                    type: object
                    description: Added to this listener's alerts, for routing. A `severity` replaces each alert's
                      own.
                    additionalProperties:
                      maxLength: 256
                      type: string
                type: object
                x-kubernetes-validations:
                - message: maxDelay must be longer than zero
                  rule: '!has(self.maxDelay) || self.maxDelay.matches(''[1-9]'')'
                - message: a label's name takes up to 63 letters, digits and underscores, and starts with a letter
                  rule: '!has(self.labels) || self.labels.all(name, name.matches(''^[A-Za-z][A-Za-z0-9_]{0,62}$''))'
                - message: Prometheus sets the labels alertname, alertstate, container, endpoint, instance, job,
                    listener, namespace, pod; choose another name
                  rule: '!has(self.labels) || ![''alertname'', ''alertstate'', ''container'', ''endpoint'', ''instance'',
                    ''job'', ''listener'', ''namespace'', ''pod''].exists(name, name in self.labels)'
              suspend:
                type: boolean
                description: 'Stop the pods. Status says when the broker will expire the offsets. Default: false.'
              tls:
                description: 'Encrypts the connections, and checks the brokers'' certificates and names. `{}` trusts
                  the system''s roots. Default: on with `sasl` or an `SSL://` prefix, and otherwise off.'
                properties:
                  enabled:
                    type: boolean
                    description: '`false` lets SASL go in the clear. Default: true.'
                  caFrom:
                    description: 'The authorities that sign the brokers'' certificates, as PEM. Default: the system''s
                      roots.'
                    properties:
                      name:
                        description: The Secret.
                        maxLength: 253
                        pattern: ^[a-z0-9]([-.a-z0-9]*[a-z0-9])?$
                        type: string
                      key:
                        description: The key in it.
                        maxLength: 253
                        pattern: ^[-._a-zA-Z0-9]+$
                        type: string
                    required: &id001
                    - name
                    - key
                    type: object
                  certificateFrom:
                    description: 'For mutual TLS: the client''s certificate, and any chain after it, as PEM.'
                    properties:
                      name:
                        description: The Secret.
                        maxLength: 253
                        pattern: ^[a-z0-9]([-.a-z0-9]*[a-z0-9])?$
                        type: string
                      key:
                        description: The key in it.
                        maxLength: 253
                        pattern: ^[-._a-zA-Z0-9]+$
                        type: string
                    required: *id001
                    type: object
                  keyFrom:
                    description: 'For mutual TLS: the client''s private key, as PEM with no passphrase.'
                    properties:
                      name:
                        description: The Secret.
                        maxLength: 253
                        pattern: ^[a-z0-9]([-.a-z0-9]*[a-z0-9])?$
                        type: string
                      key:
                        description: The key in it.
                        maxLength: 253
                        pattern: ^[-._a-zA-Z0-9]+$
                        type: string
                    required: *id001
                    type: object
                type: object
                x-kubernetes-validations:
                - message: certificateFrom and keyFrom go together
                  rule: has(self.certificateFrom) == has(self.keyFrom)
                - message: 'enabled: false uses no certificates; remove it, or the other fields'
                  rule: '!has(self.enabled) || self.enabled || !(has(self.caFrom) || has(self.keyFrom))'
              sasl:
                description: 'How to log in to the brokers. Default: no login.'
                properties:
                  mechanism:
                    description: '`OAUTHBEARER` takes `oauth`. The others take a user name and `passwordFrom`.'
                    enum:
                    - PLAIN
                    - SCRAM-SHA-256
                    - SCRAM-SHA-512
                    - OAUTHBEARER
                    type: string
                  username:
                    maxLength: 1024
                    pattern: ^[^\x00-\x1f]+$
                    type: string
                    description: The user's name.
                  usernameFrom:
                    description: The user's name, if a Secret holds it.
                    properties:
                      name:
                        description: The Secret.
                        maxLength: 253
                        pattern: ^[a-z0-9]([-.a-z0-9]*[a-z0-9])?$
                        type: string
                      key:
                        description: The key in it.
                        maxLength: 253
                        pattern: ^[-._a-zA-Z0-9]+$
                        type: string
                    required: *id001
                    type: object
                  passwordFrom:
                    description: The password.
                    properties:
                      name:
                        description: The Secret.
                        maxLength: 253
                        pattern: ^[a-z0-9]([-.a-z0-9]*[a-z0-9])?$
                        type: string
                      key:
                        description: The key in it.
                        maxLength: 253
                        pattern: ^[-._a-zA-Z0-9]+$
                        type: string
                    required: *id001
                    type: object
                  oauth:
                    description: 'For `OAUTHBEARER`: gets tokens from an OIDC server, with the client credentials
                      grant.'
                    properties:
                      tokenUrl:
                        description: The token endpoint. The chart's `tenancy.oauthTokenUrls` must list it.
                        maxLength: 2048
                        pattern: ^https?://([A-Za-z0-9._-]+|\[[0-9A-Fa-f:.]+\])(:[0-9]+)?(/[A-Za-z0-9._~/%?=&:+-]*)?$
                        type: string
                      clientId:
                        description: The client's id.
                        maxLength: 1024
                        pattern: ^[^\x00-\x1f]+$
                        type: string
                      clientSecretFrom:
                        description: The client's secret.
                        properties:
                          name:
                            description: The Secret.
                            maxLength: 253
                            pattern: ^[a-z0-9]([-.a-z0-9]*[a-z0-9])?$
                            type: string
                          key:
                            description: The key in it.
                            maxLength: 253
                            pattern: ^[-._a-zA-Z0-9]+$
                            type: string
                        required: *id001
                        type: object
                      scope:
                        maxLength: 1024
                        pattern: ^[A-Za-z0-9 ._~:/@!*,=?#|-]+$
                        type: string
                        description: The scopes to ask for, with spaces between.
                      extensions:
                        maxProperties: 16
                        type: object
                        description: Sent to the broker with the token, such as Confluent Cloud's `logicalCluster`
                          and `identityPoolId`.
                        additionalProperties:
                          maxLength: 256
                          pattern: ^[A-Za-z0-9._~:/@=+-]+$
                          type: string
                      caFrom:
                        description: 'The authorities that sign the token server''s certificate, as PEM. Default:
                          the system''s roots.'
                        properties:
                          name:
                            description: The Secret.
                            maxLength: 253
                            pattern: ^[a-z0-9]([-.a-z0-9]*[a-z0-9])?$
                            type: string
                          key:
                            description: The key in it.
                            maxLength: 253
                            pattern: ^[-._a-zA-Z0-9]+$
                            type: string
                        required: *id001
                        type: object
                    required:
                    - tokenUrl
                    - clientId
                    - clientSecretFrom
                    type: object
                    x-kubernetes-validations:
                    - message: the names of extensions take letters only, and auth is reserved
                      rule: '!has(self.extensions) || self.extensions.all(key, key != ''auth'' && key.matches(''^[A-Za-z]+$''))'
                    - message: caFrom needs an https tokenUrl
                      rule: '!has(self.caFrom) || self.tokenUrl.startsWith(''https:'')'
                required:
                - mechanism
                type: object
                x-kubernetes-validations:
                - message: 'mechanism: OAUTHBEARER and oauth go together'
                  rule: has(self.oauth) == (self.mechanism == 'OAUTHBEARER')
                - message: PLAIN and SCRAM need passwordFrom, and exactly one of username and usernameFrom
                  rule: self.mechanism == 'OAUTHBEARER' || (has(self.passwordFrom) && has(self.username) != has(self.usernameFrom))
                - message: OAUTHBEARER logs in with oauth; remove username, usernameFrom and passwordFrom
                  rule: '!(self.mechanism == ''OAUTHBEARER'') || !(has(self.passwordFrom) || has(self.username)
                    || has(self.usernameFrom))'
              config:
                maxProperties: 64
                type: object
                description: Further client properties, for the pods only. Quote `"true"` and `"false"`. Those that
                  another field owns, or that would break a promise, are refused.
                additionalProperties:
                  maxLength: 4096
                  x-kubernetes-int-or-string: true
              image:
                maxLength: 1024
                pattern: ^[!-~]+$
                type: string
                description: 'The image with the handler. For `handler.python` it also holds the kafkalistener package.
                  Default: the stock image.'
              template:
                type: object
                description: A pod template, merged over the operator's. Lists are merged by name; the handler's
                  container is `app`.
                x-kubernetes-preserve-unknown-fields: true
            required:
            - bootstrapServers
            type: object
            x-kubernetes-validations:
            - message: bootstrapServers must be host:port pairs with commas between, such as kafka-0:9092,kafka-1:9092
              rule: self.bootstrapServers.matches(r'^\s*((?i:(SASL_)?(PLAINTEXT|SSL))://)?([A-Za-z0-9_][A-Za-z0-9._-]*|\[[0-9A-Fa-f:.]+\])(:([1-9][0-9]{0,3}|[1-5][0-9]{4}|6[0-4][0-9]{3}|65[0-4][0-9]{2}|655[0-2][0-9]|6553[0-5]))?(\s*,\s*((?i:(SASL_)?(PLAINTEXT|SSL))://)?([A-Za-z0-9_][A-Za-z0-9._-]*|\[[0-9A-Fa-f:.]+\])(:([1-9][0-9]{0,3}|[1-5][0-9]{4}|6[0-4][0-9]{3}|65[0-4][0-9]{2}|655[0-2][0-9]|6553[0-5]))?)*[\s,]*$')
            - message: a SASL_ prefix in bootstrapServers needs sasl, to say how to log in
              rule: has(self.sasl) || !self.bootstrapServers.matches('(?i)SASL_(PLAINTEXT|SSL)://')
            - message: 'an SSL:// prefix in bootstrapServers contradicts PLAINTEXT:// and tls.enabled: false; keep
                one'
              rule: '!self.bootstrapServers.matches(''(?i)SSL://'') || !(((has(self.tls) && has(self.tls.enabled))
                && !self.tls.enabled) || self.bootstrapServers.matches(''(?i)PLAINTEXT://''))'
            - message: 'bootstrapServers says PLAINTEXT://, but tls and sasl turn TLS on; remove the prefix, or
                set tls: {enabled: false}'
              rule: '!self.bootstrapServers.matches(''(?i)PLAINTEXT://'') || ((has(self.tls) && has(self.tls.enabled))
                && !self.tls.enabled) || !(has(self.tls) || has(self.sasl))'
            - message: set exactly one of topic, topics, topicPattern and topicPartitions
              rule: '[has(self.topic), has(self.topics), has(self.topicPattern), has(self.topicPartitions)].exists_one(written,
                written)'
            - message: topicPattern must be an RE2 pattern, such as orders[.].*
              rule: '!has(self.topicPattern) || ''''.matches(self.topicPattern) in [true, false]'
            - message: partitions goes with topic only; remove it
              rule: '!has(self.partitions) || has(self.topic)'
            - message: groupId is immutable; create another listener to read as another group
              rule: has(self.groupId) == has(oldSelf.groupId) && (!has(self.groupId) || self.groupId == oldSelf.groupId)
            - message: 'under groupProtocol: consumer the broker assigns partitions; remove assignor'
              rule: '!has(self.assignor) || !(has(self.groupProtocol) && self.groupProtocol in [''consumer''])'
            - message: 'topicPartitions needs groupProtocol: classic'
              rule: '!has(self.topicPartitions) || !(has(self.groupProtocol) && self.groupProtocol in [''consumer''])'
            - message: topicPartitions are dealt out round-robin; remove assignor
              rule: '!has(self.topicPartitions) || !has(self.assignor) || self.assignor == ''roundrobin'''
            - message: 'concurrency cannot be negative; to stop the pods, set suspend: true'
              rule: self.concurrency >= 0
            - message: image needs a handler to say what to call in it; for a preview, remove image
              rule: '!(has(self.image)) || !((!has(self.handler) && !has(self.workloadRef)))'
            - message: outputTopic needs a handler; for a preview, remove it
              rule: '!(has(self.outputTopic)) || !((!has(self.handler) && !has(self.workloadRef)))'
            - message: idHeader needs a handler; for a preview, remove it
              rule: '!(has(self.idHeader)) || !((!has(self.handler) && !has(self.workloadRef)))'
            - message: onError needs a handler; for a preview, remove it
              rule: '!(has(self.onError)) || !((!has(self.handler) && !has(self.workloadRef)))'
            - message: scaling.maxPartitions needs a handler; for a preview, remove it
              rule: '!(has(self.scaling) && has(self.scaling.maxPartitions)) || !((!has(self.handler) && !has(self.workloadRef)))'
            - message: consumersPerPod is for handler.external and workloadRef only; remove it
              rule: '!(has(self.consumersPerPod)) || !((!has(self.handler) && !has(self.workloadRef)) || (has(self.handler)
                && has(self.handler.python)) || (has(self.handler) && has(self.handler.http)))'
            - message: your own consumer chooses its groupProtocol, which the operator reads from the group; remove
                it
              rule: '!(has(self.groupProtocol)) || !((has(self.handler) && has(self.handler.external)) || (has(self.workloadRef)))'
            - message: your own consumer chooses its assignor, which the operator reads from the group; remove it
              rule: '!(has(self.assignor)) || !((has(self.handler) && has(self.handler.external)) || (has(self.workloadRef)))'
            - message: your own consumer cannot be made to obey topicPartitions; remove it, or use handler.python
                or handler.http
              rule: '!(has(self.topicPartitions)) || !((has(self.handler) && has(self.handler.external)) || (has(self.workloadRef)))'
            - message: your own consumer cannot be made to obey delivery; remove it, or use handler.python or handler.http
              rule: '!(has(self.delivery)) || !((has(self.handler) && has(self.handler.external)) || (has(self.workloadRef)))'
            - message: your own consumer cannot be made to obey ordering; remove it, or use handler.python or handler.http
              rule: '!(has(self.ordering)) || !((has(self.handler) && has(self.handler.external)) || (has(self.workloadRef)))'
            - message: your own consumer cannot be made to obey maxInFlight; remove it, or use handler.python or
                handler.http
              rule: '!(has(self.maxInFlight)) || !((has(self.handler) && has(self.handler.external)) || (has(self.workloadRef)))'
            - message: your own consumer cannot be made to obey outputTopic; remove it, or use handler.python or
                handler.http
              rule: '!(has(self.outputTopic)) || !((has(self.handler) && has(self.handler.external)) || (has(self.workloadRef)))'
            - message: your own consumer cannot be made to obey idHeader; remove it, or use handler.python or handler.http
              rule: '!(has(self.idHeader)) || !((has(self.handler) && has(self.handler.external)) || (has(self.workloadRef)))'
            - message: your own consumer cannot be made to obey onError; remove it, or use handler.python or handler.http
              rule: '!(has(self.onError)) || !((has(self.handler) && has(self.handler.external)) || (has(self.workloadRef)))'
            - message: with workloadRef the operator sets only the Deployment's size; remove handler
              rule: '!(has(self.handler)) || !((has(self.workloadRef)))'
            - message: with workloadRef the operator sets only the Deployment's size; remove image
              rule: '!(has(self.image)) || !((has(self.workloadRef)))'
            - message: with workloadRef the operator sets only the Deployment's size; remove template
              rule: '!(has(self.template)) || !((has(self.workloadRef)))'
            - message: with workloadRef the operator sets only the Deployment's size; remove config
              rule: '!(has(self.config)) || !((has(self.workloadRef)))'
            - message: with workloadRef the operator sets only the Deployment's size; remove ackMode
              rule: '!(has(self.ackMode)) || !((has(self.workloadRef)))'
            - message: with workloadRef the operator sets only the Deployment's size; remove ackCount
              rule: '!(has(self.ackCount)) || !((has(self.workloadRef)))'
            - message: with workloadRef the operator sets only the Deployment's size; remove ackTime
              rule: '!(has(self.ackTime)) || !((has(self.workloadRef)))'
            - message: with workloadRef the operator sets only the Deployment's size; remove maxBatchSize
              rule: '!(has(self.maxBatchSize)) || !((has(self.workloadRef)))'
            - message: with workloadRef the operator sets only the Deployment's size; remove scaling.maxPartitions
              rule: '!(has(self.scaling) && has(self.scaling.maxPartitions)) || !((has(self.workloadRef)))'
            - message: 'your own consumer needs groupId: the group that it joins'
              rule: has(self.groupId) || !((has(self.handler) && has(self.handler.external)) || has(self.workloadRef))
            - message: workloadRef is immutable; create another listener
              rule: has(self.workloadRef) == has(oldSelf.workloadRef) && (!has(self.workloadRef) || self.workloadRef.name
                == oldSelf.workloadRef.name)
            - message: 'with workloadRef, autoOffsetReset says where your consumer starts: earliest or latest'
              rule: '!has(self.workloadRef) || !(has(self.autoOffsetReset) && self.autoOffsetReset in [''error''])'
            - message: 'scaling.mode: Observe keeps concurrency pods, so 0 would never read; raise it or use mode:
                Auto'
              rule: '!((has(self.scaling) && has(self.scaling.mode)) && self.scaling.mode == ''Observe'') || self.concurrency
                > 0 || has(self.workloadRef)'
            - message: 'scaling.mode: Observe leaves the Deployment alone, so it cannot suspend it; use mode: Auto'
              rule: '!((has(self.scaling) && has(self.scaling.mode)) && self.scaling.mode == ''Observe'') || !has(self.workloadRef)
                || !has(self.suspend) || !self.suspend'
            - message: scaling.maxPartitions needs topic, and no partitions, since it changes that count
              rule: '!(has(self.scaling) && has(self.scaling.maxPartitions)) || (has(self.topic) && !has(self.partitions))'
            - message: 'scaling.mode: Observe changes nothing; remove scaling.maxPartitions'
              rule: '!(has(self.scaling) && has(self.scaling.maxPartitions)) || !((has(self.scaling) && has(self.scaling.mode))
                && self.scaling.mode == ''Observe'')'
            - message: 'a new partition has no commit, so autoOffsetReset: error would stop the pods; remove it
                or scaling.maxPartitions'
              rule: '!(has(self.scaling) && has(self.scaling.maxPartitions)) || !(has(self.autoOffsetReset) && self.autoOffsetReset
                in [''error''])'
            - message: concurrency is above scaling.maxReplicas; lower the one or raise the other
              rule: '!has(self.scaling) || !has(self.scaling.maxReplicas) || self.scaling.maxReplicas >= self.concurrency'
            - message: ackCount needs ackMode COUNT or COUNT_TIME; set that or remove ackCount
              rule: '!has(self.ackCount) || (has(self.ackMode) && self.ackMode in [''COUNT'', ''count'', ''COUNT_TIME'',
                ''count_time'', ''count-time''])'
            - message: ackTime needs ackMode TIME or COUNT_TIME or AUTO; set that or remove ackTime
              rule: '!has(self.ackTime) || (has(self.ackMode) && self.ackMode in [''TIME'', ''time'', ''COUNT_TIME'',
                ''count_time'', ''count-time'', ''AUTO'', ''auto''])'
            - message: ackTime must be longer than zero
              rule: '!has(self.ackTime) || self.ackTime.matches(''[1-9]'')'
            - message: handler.external needs the image of your consumer
              rule: '!(has(self.handler) && has(self.handler.external)) || has(self.image)'
            - message: Spring would read ${ in groupId as a placeholder; choose another name
              rule: '!(has(self.handler) && has(self.handler.external)) || !has(self.groupId) || !self.groupId.contains(''${'')'
            - message: config reaches handler.external as variables, so its names take lower-case letters, digits
                and dots
              rule: '!(has(self.handler) && has(self.handler.external)) || !has(self.config) || self.config.all(key,
                key.matches(''^[a-z0-9]+([.][a-z0-9]+)*$''))'
            - message: handler.http needs the image that answers it
              rule: '!(has(self.handler) && has(self.handler.http)) || has(self.image)'
            - message: ExactlyOnce needs a handler; for a preview, remove it
              rule: has(self.handler) || !(has(self.delivery) && self.delivery in ['ExactlyOnce'])
            - message: 'ackMode is for delivery: AtLeastOnce only; remove it'
              rule: '!has(self.ackMode) || !(has(self.delivery) && self.delivery in [''AtMostOnce'', ''ExactlyOnce''])'
            - message: 'ackMode RECORD needs ordering: Partition'
              rule: '!(has(self.ordering) && self.ordering in [''Key'', ''Unordered'']) || !(has(self.ackMode) &&
                self.ackMode in [''RECORD'', ''record''])'
            - message: 'ExactlyOnce needs ordering: Partition'
              rule: '!(has(self.ordering) && self.ordering in [''Key'', ''Unordered'']) || !(has(self.delivery)
                && self.delivery in [''ExactlyOnce''])'
            - message: an HTTP handler acknowledges by its answer; choose an ackMode that is not manual
              rule: '!(has(self.handler) && has(self.handler.http)) || !(has(self.ackMode) && self.ackMode in [''MANUAL'',
                ''manual'', ''MANUAL_IMMEDIATE'', ''manual_immediate'', ''manual-immediate''])'
            - message: ExactlyOnce with handler.http needs outputTopic; or deduplicate by the Idempotency-Key header
              rule: '!(has(self.handler) && has(self.handler.http)) || !(has(self.delivery) && self.delivery in
                [''ExactlyOnce'']) || has(self.outputTopic)'
            - message: 'MANUAL_IMMEDIATE would commit before the output is produced; use ackMode: MANUAL'
              rule: '!has(self.outputTopic) || !(has(self.ackMode) && self.ackMode in [''MANUAL_IMMEDIATE'', ''manual_immediate'',
                ''manual-immediate''])'
            - message: AtMostOnce never retries; keep only deadLetterTopic or skip in onError
              rule: '!(has(self.delivery) && self.delivery in [''AtMostOnce'']) || !has(self.onError) || !(has(self.onError.attempts)
                || has(self.onError.backoff) || has(self.onError.maxBackoff) || has(self.onError.maxConsecutive))'
            - message: ExactlyOnce reads committed records only; remove isolation.level from config
              rule: '!(has(self.delivery) && self.delivery in [''ExactlyOnce'']) || !has(self.config) || !(''isolation.level''
                in self.config)'
            - message: the listener would read its own outputTopic for ever; name another topic, or read fewer
              rule: '!(has(self.outputTopic)) || !((has(self.topic) && self.topic == self.outputTopic) || (has(self.topics)
                && self.outputTopic in self.topics) || (has(self.topicPattern) && self.outputTopic.matches(''^(?:''
                + self.topicPattern + '')$'')) || (has(self.topicPartitions) && self.topicPartitions.exists(each,
                each.topic == self.outputTopic)))'
            - message: the listener would read its own onError.deadLetterTopic for ever; name another topic, or
                read fewer
              rule: '!(has(self.onError) && has(self.onError.deadLetterTopic)) || !((has(self.topic) && self.topic
                == self.onError.deadLetterTopic) || (has(self.topics) && self.onError.deadLetterTopic in self.topics)
                || (has(self.topicPattern) && self.onError.deadLetterTopic.matches(''^(?:'' + self.topicPattern
                + '')$'')) || (has(self.topicPartitions) && self.topicPartitions.exists(each, each.topic == self.onError.deadLetterTopic)))'
            - message: 'config cannot set bootstrap.servers, metadata.broker.list: use bootstrapServers'
              rule: '!has(self.config) || self.config.all(key, !key.matches(''^(topic[.])?(bootstrap[.]servers$|metadata[.]broker[.]list$)''))'
            - message: 'config cannot set group.id: use groupId'
              rule: '!has(self.config) || self.config.all(key, !key.matches(''^(topic[.])?(group[.]id$)''))'
            - message: 'config cannot set group.protocol, group.protocol.type: use groupProtocol'
              rule: '!has(self.config) || self.config.all(key, !key.matches(''^(topic[.])?(group[.]protocol$|group[.]protocol[.]type$)''))'
            - message: 'config cannot set partition.assignment.strategy, group.remote.assignor: use assignor'
              rule: '!has(self.config) || self.config.all(key, !key.matches(''^(topic[.])?(partition[.]assignment[.]strategy$|group[.]remote[.]assignor$)''))'
            - message: 'config cannot set auto.offset.reset: use autoOffsetReset'
              rule: '!has(self.config) || self.config.all(key, !key.matches(''^(topic[.])?(auto[.]offset[.]reset$)''))'
            - message: 'config cannot set enable.auto.commit, auto.commit.*, enable.auto.offset.store, offset.store.*:
                use ackMode: AUTO with ackTime, which commits finished records only'
              rule: '!has(self.config) || self.config.all(key, !key.matches(''^(topic[.])?(enable[.]auto[.]commit$|auto[.]commit[.]|enable[.]auto[.]offset[.]store$|offset[.]store[.])''))'
            - message: 'config cannot set max.poll.records: use maxBatchSize'
              rule: '!has(self.config) || self.config.all(key, !key.matches(''^(topic[.])?(max[.]poll[.]records$)''))'
            - message: 'config cannot set topic.blacklist: use topics or topicPattern'
              rule: '!has(self.config) || self.config.all(key, !key.matches(''^(topic[.])?(topic[.]blacklist$)''))'
            - message: 'config cannot set client.id: it holds the pod''s name, by which the operator finds its pods
                in the group'
              rule: '!has(self.config) || self.config.all(key, !key.matches(''^(topic[.])?(client[.]id$)''))'
            - message: 'config cannot set group.instance.id: a static member would strand its partitions on each
                rollout'
              rule: '!has(self.config) || self.config.all(key, !key.matches(''^(topic[.])?(group[.]instance[.]id$)''))'
            - message: 'config cannot set allow.auto.create.topics: a listener never creates a topic'
              rule: '!has(self.config) || self.config.all(key, !key.matches(''^(topic[.])?(allow[.]auto[.]create[.]topics$)''))'
            - message: 'config cannot set enable.partition.eof: the consumer needs it to commit past transaction
                markers'
              rule: '!has(self.config) || self.config.all(key, !key.matches(''^(topic[.])?(enable[.]partition[.]eof$)''))'
            - message: 'config cannot set transactional.id: use delivery: ExactlyOnce with outputTopic'
              rule: '!has(self.config) || self.config.all(key, !key.matches(''^(topic[.])?(transactional[.]id$)''))'
            - message: 'config cannot set acks, request.required.acks, enable.idempotence, delivery.report.only.error:
                outputs and dead letters must be confirmed, in order, before their input is committed'
              rule: '!has(self.config) || self.config.all(key, !key.matches(''^(topic[.])?(acks$|request[.]required[.]acks$|enable[.]idempotence$|delivery[.]report[.]only[.]error$)''))'
            - message: 'config cannot set security.protocol, ssl.*, sasl.*, https.*, enable.ssl.*, enable.sasl.*:
                use tls and sasl, which keep credentials in Secrets'
              rule: '!has(self.config) || self.config.all(key, !key.matches(''^(topic[.])?(security[.]protocol$|ssl[.]|sasl[.]|https[.]|enable[.]ssl[.]|enable[.]sasl[.])''))'
            - message: config is copied into the Deployment, so it cannot hold a password, secret or token; use
                sasl, or a secretKeyRef in template
              rule: '!has(self.config) || self.config.all(key, !key.matches(''(?i)(password|passphrase|secret|token|user.info|jaas.config|(api|access|secret).key)$''))'
            - message: 'under groupProtocol: consumer the broker sets session.timeout.ms and heartbeat.interval.ms;
                remove them from config'
              rule: '!has(self.config) || !(has(self.groupProtocol) && self.groupProtocol in [''consumer'']) ||
                !(''session.timeout.ms'' in self.config || ''heartbeat.interval.ms'' in self.config)'
          status:
            description: What the operator sees. Figures from Kafka are absent while Kafka cannot be read.
            properties:
              observedGeneration:
                default: -1
                description: The generation of the spec that this status describes.
                format: int64
                type: integer
              conditions:
                items:
                  description: One verdict.
                  properties:
                    type:
                      description: '`Ready`, `Reconciling`, `Stalled`, `Consuming`, `GroupStable` or `ScalingLimited`.'
                      type: string
                    status:
                      description: Whether the condition holds.
                      enum:
                      - 'True'
                      - 'False'
                      - Unknown
                      type: string
                    reason:
                      description: The cause, as one word.
                      type: string
                    message:
                      description: The cause, and what to do about it.
                      type: string
                    lastTransitionTime:
                      description: When `status` last changed.
                      format: date-time
                      type: string
                    observedGeneration:
                      description: The generation of the spec that was judged.
                      format: int64
                      type: integer
                  required:
                  - type
                  - status
                  - reason
                  - message
                  - lastTransitionTime
                  - observedGeneration
                  type: object
                type: array
                x-kubernetes-list-map-keys:
                - type
                x-kubernetes-list-type: map
                description: The verdicts, as kstatus reads them.
              topics:
                type: string
                description: What is read, in short.
              groupId:
                type: string
                description: The group that the pods join.
              holdsGroup:
                type: boolean
                description: Whether this listener has its consumer group, which no other may then use.
              replicas:
                type: integer
                description: The pods that the Deployment is set to.
              readyReplicas:
                type: integer
                description: The pods that are ready.
              selector:
                type: string
                description: The label selector of the pods.
              partitions:
                type: integer
                description: The partitions read.
              cap:
                type: integer
                description: The most pods that the partitions can feed.
              capReason:
                type: string
                description: What sets the cap.
              lag:
                format: int64
                type: integer
                description: Records after the committed offsets.
              delay:
                type: string
                description: How long the oldest unfinished record has waited.
              timeToDrain:
                type: string
                description: How long the backlog will take to go, while it is shrinking.
              retentionDeadline:
                format: date-time
                type: string
                description: The earliest time at which retention may delete a record that is waiting.
              lostRecords:
                format: int64
                type: integer
                description: Records after the committed offsets that Kafka has deleted.
              lastLoss:
                description: The last time that Kafka deleted records before the group had finished them.
                properties:
                  since:
                    description: When it was first seen.
                    format: date-time
                    type: string
                  time:
                    description: When it was last seen.
                    format: date-time
                    type: string
                  records:
                    description: How many, counted in offsets.
                    format: int64
                    type: integer
                  partitions:
                    description: The first partitions.
                    type: string
                required: &id002
                - since
                - time
                - records
                - partitions
                type: object
              lastRewind:
                description: The last time that commits went back, other than by `reset`.
                properties:
                  since:
                    description: When it was first seen.
                    format: date-time
                    type: string
                  time:
                    description: When it was last seen.
                    format: date-time
                    type: string
                  records:
                    description: How many, counted in offsets.
                    format: int64
                    type: integer
                  partitions:
                    description: The first partitions.
                    type: string
                required: *id002
                type: object
              commitInterval:
                type: string
                description: The longest that your own consumer has lately taken to commit while records were waiting.
              groupState:
                type: string
                description: '`Stable`, `Empty`, `PreparingRebalance`, `CompletingRebalance` or, under KIP-848,
                  `Reconciling`.'
              members:
                type: integer
                description: The members of the group.
              worstPartitions:
                items:
                  description: One partition that is behind.
                  properties:
                    topic:
                      description: The topic.
                      type: string
                    partition:
                      description: The partition's number.
                      type: integer
                    lag:
                      description: Records after the committed offset.
                      format: int64
                      type: integer
                    delay:
                      description: How long its oldest unfinished record has waited.
                      type: string
                    offset:
                      format: int64
                      type: integer
                      description: Its oldest unfinished record.
                    owner:
                      type: string
                      description: The pod, or other client, that reads it.
                    failingOffset:
                      format: int64
                      type: integer
                      description: The record that is being retried.
                    error:
                      type: string
                      description: The type of the error that the record raises.
                  required:
                  - topic
                  - partition
                  - lag
                  - delay
                  type: object
                type: array
                description: The ten partitions that are failing or furthest behind.
              scaleSteps:
                items:
                  description: One change in the number of pods.
                  properties:
                    time:
                      description: When it was made.
                      format: date-time
                      type: string
                    fromReplicas:
                      description: Pods before.
                      type: integer
                    toReplicas:
                      description: Pods after.
                      type: integer
                    reason:
                      description: Why, with its figures.
                      type: string
                  required:
                  - time
                  - fromReplicas
                  - toReplicas
                  - reason
                  type: object
                type: array
                description: The last ten changes in the number of pods.
              recommendation:
                description: The size that the operator would choose, while it only observes or something else sets
                  the size.
                properties:
                  replicas:
                    description: The number of pods.
                    type: integer
                  reason:
                    description: Why, with the figures of the time when it first chose so.
                    type: string
                required:
                - replicas
                - reason
                type: object
              learnt:
                description: What the scaling policy has learnt, kept for the operator's next start.
                properties:
                  capacity:
                    type: number
                    description: The records that a pod handles in a second.
                  ceiling:
                    type: integer
                    description: The size beyond which more pods did not help.
                  ceilingUntil:
                    format: date-time
                    type: string
                    description: When a larger size may be tried again.
                type: object
              partitionsAdded:
                description: The last time that `scaling.maxPartitions` let the operator grow the topic.
                properties:
                  time:
                    description: When it was made.
                    format: date-time
                    type: string
                  fromPartitions:
                    description: Partitions before.
                    type: integer
                  toPartitions:
                    description: Partitions after.
                    type: integer
                required:
                - time
                - fromPartitions
                - toPartitions
                type: object
              asleepSince:
                format: date-time
                type: string
                description: 'While the listener sleeps or is suspended: when its group last had a member.'
              rebalances:
                items:
                  description: One rebalance of the group.
                  properties:
                    time:
                      description: When it was seen to end.
                      format: date-time
                      type: string
                    duration:
                      description: How long it was seen to last. One that fell between two reads shows `0s`.
                      type: string
                    members:
                      description: Members afterwards.
                      type: integer
                    joined:
                      description: Members that joined.
                      type: integer
                    left:
                      description: Members that left.
                      type: integer
                    cause:
                      default: Unknown
                      description: '`ScaleStep`, `Rollout` and `PartitionsChanged` are expected. The others are
                        `OutOfMemory`, `Crash`, `Eviction`, `PodDeleted`, `PollTimeout`, `SessionTimeout`, `Stranger`,
                        `BrokerOutage` and `Unknown`.'
                      type: string
                    detail:
                      type: string
                      description: What points to that cause.
                  required:
                  - time
                  - duration
                  - members
                  - joined
                  - left
                  type: object
                type: array
                description: The last ten rebalances.
              latestStart:
                description: 'Set once `autoOffsetReset: latest` has applied.'
                properties:
                  time:
                    description: When it applied.
                    format: date-time
                    type: string
                  groupId:
                    description: The group that it applied to.
                    type: string
                  topics:
                    description: What the listener was reading.
                    type: string
                  partitions:
                    description: How many partitions there were.
                    type: integer
                  skipped:
                    description: The records that were passed over; 0 if the group was already in use.
                    format: int64
                    type: integer
                required:
                - time
                - groupId
                - topics
                - partitions
                - skipped
                type: object
              reset:
                description: The last reset of the offsets.
                properties:
                  number:
                    description: The request's number. One that is no higher than this is never carried out.
                    format: int64
                    type: integer
                  id:
                    description: Tells the request from another of the same number.
                    type: string
                  phase:
                    description: How far it has come. The pods are held at zero while `Stopping` and `Moving`.
                    enum: &id003
                    - Previewed
                    - Stopping
                    - Moving
                    - Done
                    - Failed
                    type: string
                  time:
                    description: When the phase began.
                    format: date-time
                    type: string
                  target:
                    description: What was asked for.
                    type: string
                  message:
                    type: string
                    description: Why it failed.
                  group:
                    type: string
                    description: A digest of the brokers and the group that it is for.
                  replicas:
                    type: integer
                    description: The pods to go back to.
                  partitions:
                    type: integer
                    description: How many partitions it moves.
                  skipped:
                    format: int64
                    type: integer
                    description: The records that are passed over, counted in offsets.
                  repeated:
                    format: int64
                    type: integer
                    description: The records that are read again, counted in offsets.
                  moves:
                    items:
                      description: One partition of a reset.
                      properties:
                        topic:
                          description: The topic.
                          type: string
                        partition:
                          description: The partition's number.
                          type: integer
                        fromOffset:
                          format: int64
                          type: integer
                          description: The commit before, if there was one.
                        toOffset:
                          description: The next record to be read.
                          format: int64
                          type: integer
                      required: &id004
                      - topic
                      - partition
                      - toOffset
                      type: object
                    type: array
                    description: 'The offsets: all of them while `Moving`, and otherwise the first hundred.'
                required: &id005
                - number
                - id
                - phase
                - time
                - target
                type: object
              resetPreview:
                description: What a reset would do, while the plugin asks.
                properties:
                  number:
                    description: The request's number. One that is no higher than this is never carried out.
                    format: int64
                    type: integer
                  id:
                    description: Tells the request from another of the same number.
                    type: string
                  phase:
                    description: How far it has come. The pods are held at zero while `Stopping` and `Moving`.
                    enum: *id003
                    type: string
                  time:
                    description: When the phase began.
                    format: date-time
                    type: string
                  target:
                    description: What was asked for.
                    type: string
                  message:
                    type: string
                    description: Why it failed.
                  group:
                    type: string
                    description: A digest of the brokers and the group that it is for.
                  replicas:
                    type: integer
                    description: The pods to go back to.
                  partitions:
                    type: integer
                    description: How many partitions it moves.
                  skipped:
                    format: int64
                    type: integer
                    description: The records that are passed over, counted in offsets.
                  repeated:
                    format: int64
                    type: integer
                    description: The records that are read again, counted in offsets.
                  moves:
                    items:
                      description: One partition of a reset.
                      properties:
                        topic:
                          description: The topic.
                          type: string
                        partition:
                          description: The partition's number.
                          type: integer
                        fromOffset:
                          format: int64
                          type: integer
                          description: The commit before, if there was one.
                        toOffset:
                          description: The next record to be read.
                          format: int64
                          type: integer
                      required: *id004
                      type: object
                    type: array
                    description: 'The offsets: all of them while `Moving`, and otherwise the first hundred.'
                required: *id005
                type: object
              offsetsExpireAt:
                format: date-time
                type: string
                description: 'While suspended: the earliest time at which the broker may delete the committed offsets.'
              rolledOut:
                type: string
                description: The revision of the pods that has finished rolling out.
            type: object
            default:
              observedGeneration: -1
