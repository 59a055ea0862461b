"""The KafkaListener resource: the single source of the CRD, its validation and its reference page."""

GROUP = "kafkalistener.dev"
VERSION = "v1alpha1"
API_VERSION = f"{GROUP}/{VERSION}"
KIND = "KafkaListener"
PLURAL = "kafkalisteners"
