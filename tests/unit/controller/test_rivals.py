from kafkalistener.controller.rivals import Overwrites, autoscaler_of


def test_one_overwritten_size_is_not_a_rival_and_a_rival_is_tried_again_after_an_hour():
    overwrites = Overwrites()
    for now in (0, 1000):
        overwrites.wrote(5)
        assert overwrites.observe(2, "kubectl", now) is None
    overwrites.wrote(5)
    assert "argocd keeps setting" in overwrites.observe(2, "argocd", 1010).message
    assert overwrites.observe(2, "argocd", 4000)
    assert overwrites.observe(2, "argocd", 5000) is None


def test_kedas_autoscaler_is_named_by_its_scaled_object():
    owner = {"kind": "ScaledObject", "name": "by-lag", "controller": True}
    autoscaler = {
        "metadata": {"name": "keda-hpa-by-lag", "ownerReferences": [owner]},
        "spec": {"scaleTargetRef": {"kind": "Deployment", "name": "app"}},
    }
    assert autoscaler_of("app", [autoscaler]).message.startswith("ScaledObject by-lag scales")
    assert autoscaler_of("another", [autoscaler]) is None
