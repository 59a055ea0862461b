"""Where a pod finds its credentials."""

SECRETS = "/var/run/secrets/kafka"
"""The Secrets' values as they are, one file for each `Credential`."""
CLEANED = "/var/run/kafka"
"""What an init container makes of them for `handler.external`."""
SPRING_FILE = "spring.yaml"
SECURITY_VARIABLE = "KAFKALISTENER_SECURITY"
