import numpy as np
import pytest
import torch
from hypothesis import given
from hypothesis import strategies as st
from nflows.transforms.splines import unconstrained_rational_quadratic_spline

import lidbench
from lidbench_estimators.models import spline
from lidbench_estimators.models.autoregressive import DeepFlow, WideFlow
from lidbench_estimators.models.glow import Glow


def draw(selector, seed=7):
    return lidbench.dataset(selector).sample(seed)


def shaken(network, amount):
    torch.manual_seed(0)
    for weights in network.parameters():
        weights.data += amount * torch.randn_like(weights)
    return network


def gaussian_lid(points, variances, delta):
    blurred = variances + delta**2
    return (variances / blurred + points**2 * delta**2 / blurred**2).sum(axis=1)


def flow_of(kind, variances):
    torch.manual_seed(0)
    if kind != "wide":
        return DeepFlow(variances, bends=kind == "spline")
    flow = WideFlow(variances)
    flow.tune(len(variances), 5)
    return flow


@pytest.mark.parametrize("kind", ["affine", "spline", "wide"])
def test_a_flow_integrates_to_one(kind):
    flow = shaken(flow_of(kind, torch.tensor([1.0, 0.3])), 0.03)
    grid = torch.cartesian_prod(*[torch.linspace(-8, 8, 201)] * 2)
    with torch.no_grad():
        density = flow.log_prob(grid, torch.full((len(grid), 1), 0.2)).exp()
    assert density.sum().item() * 0.08**2 == pytest.approx(1, abs=0.01)


@given(st.integers(2, 40), st.data())
def test_an_axis_is_predicted_from_earlier_ones_alone(axes, data):
    """Were it otherwise, the flow would be no density, and its likelihood would win every contest."""
    flow = WideFlow(torch.ones(axes))
    flow.tune(data.draw(st.integers(1, axes)), 10)
    outputs, changed = [], data.draw(st.integers(0, axes - 1))
    shaken(flow, 0.1).base.register_forward_hook(lambda module, inputs, output: outputs.append(output))
    rows = torch.randn(1, axes).repeat(2, 1)
    rows[1, changed:] += 1
    flow.log_prob(rows, torch.full((2, 1), 0.2))
    before, after = outputs[0][..., : changed + 1].unbind(1)
    torch.testing.assert_close(before, after, atol=1e-4, rtol=1e-4)


@given(st.integers(0, 999))
def test_the_spline_equals_that_of_nflows(seed):
    random = np.random.default_rng(seed)
    inputs = torch.tensor(random.normal(size=(40, 3)) * 2.5)
    numbers = torch.tensor(random.normal(size=(spline.NUMBERS, 40, 3)))
    widths, heights, derivatives = numbers.movedim(0, -1).split(spline.BINS, dim=-1)
    expected = unconstrained_rational_quadratic_spline(
        inputs, widths, heights, derivatives + spline.UNIT_DERIVATIVE, tail_bound=spline.BOUND
    )
    torch.testing.assert_close(spline.spline(inputs, numbers), expected)


@pytest.mark.parametrize("name", ["lidl-maf", "lidl-gmm"])
def test_matches_the_gaussian_closed_form(name):
    variances = np.array([1, 1, 0.25, 0.04, 0.001])
    points = np.random.default_rng(0).normal(size=(5000, 5)) * np.sqrt(variances)
    unit = np.sqrt(variances @ variances / variances.sum())
    estimator = lidbench.estimator(f"{name}:delta_min=0.18:delta_max=0.22:steps=100").fit(points)
    new = points[:50] * 0.9
    np.testing.assert_allclose(estimator.predict(new), gaussian_lid(new, variances, 0.2 * unit), atol=0.1)
    deltas, curves = estimator.curve(new)
    np.testing.assert_allclose(curves[:, 2], gaussian_lid(new, variances, deltas[2] * unit), atol=0.1)


@pytest.mark.parametrize(
    ("name", "dataset"),
    [
        ("lidl", "curved:dim=4:n=1500"),
        ("lidl-gmm", "helix"),
        ("lidl-nsf:steps=400", "helix"),
    ],
)
def test_finds_curved_manifolds(name, dataset):
    sample = draw(dataset)
    lid = lidbench.estimator(name).fit(sample.points).predict(draw(dataset).points[:300])
    assert lid.mean() == pytest.approx(sample.lid[0], rel=0.05)
    assert np.abs(lid - sample.lid[0]).mean() < 0.15 * sample.lid[0]


@pytest.mark.parametrize(
    ("dataset", "published", "deviation"),
    [
        ("helix", 0.97, 0.15),
        ("swiss-roll", 2.68, 0.35),
        ("gaussian", 5.00, 0.02),
        ("sphere", 7.02, 0.18),
        ("cube", 11.55, 0.33),
    ],
)
def test_does_as_well_as_table_1_of_the_paper(dataset, published, deviation):
    sample = draw(dataset)
    lid, truth = lidbench.estimator("lidl").fit_predict(sample.points), sample.lid[0]
    assert abs(lid.mean() - truth) <= min(abs(published - truth) + deviation, 0.05 * truth)
    assert np.abs(lid - truth).mean() < 0.15 * truth


def test_follows_a_tight_coil_at_new_points():
    def coil(count, seed):
        turn = np.random.default_rng(seed).uniform(0, 2 * np.pi, count)
        radius = 2 + np.cos(6 * turn)
        return np.column_stack([radius * np.cos(turn), radius * np.sin(turn), np.sin(6 * turn)])

    lid = lidbench.estimator("lidl").fit(coil(1500, 0)).predict(coil(300, 1))
    assert np.abs(lid - 1).mean() < 0.2


def test_a_query_far_from_the_data_does_not_wreck_the_mean():
    points = np.vstack([draw("gaussian:dim=3").points, np.full((1, 3), 1000)])
    lid = lidbench.estimator("lidl:delta_min=0.1:steps=20").fit_predict(points)
    assert np.flatnonzero(np.isnan(lid)).tolist() == [len(points) - 1]
    assert np.nanmean(lid) == pytest.approx(3, abs=0.05)


def test_tells_the_lollipop_s_head_from_its_stick():
    sample, new = draw("lollipop"), draw("lollipop:n=2000", seed=8)
    lid = lidbench.estimator("lidl").fit(sample.points).predict(new.points)
    assert [np.median(lid[new.labels == part]) for part in ("head", "stick")] == pytest.approx(
        [2, 1], abs=0.1
    )


def test_axes_beyond_the_flow_count_too():
    points = draw("gaussian:dim=150:ambient=2x:n=2000").points
    assert lidbench.estimator("lidl:steps=10").fit(points).predict(points[:50]).mean() == pytest.approx(
        150, rel=0.01
    )


def test_the_published_method_keeps_delta_in_the_data_s_units():
    points = draw("gaussian:dim=2:n=512").points
    selector = "lidl-paper:n_deltas=2:delta_min=0.5:delta_max=2:epochs=60:learning_rate=0.005"
    lid = lidbench.estimator(selector).fit(points).predict(np.zeros((1, 2)))
    assert lid[0] == pytest.approx(2 - np.log(5 / 1.25) / np.log(4), abs=0.35)


@pytest.mark.parametrize("name", ["lidl", "lidl-paper", "tangent"])
def test_a_diverged_fit_raises(name):
    estimator = lidbench.estimator(f"{name}:learning_rate=1e9:steps=60")
    with pytest.raises(FloatingPointError, match="diverged"):
        estimator.fit(draw("helix").points)
    with pytest.raises(ValueError, match="not fitted"):
        estimator.predict(draw("helix").points)


@pytest.mark.skipif(torch.cuda.is_available(), reason="there is a GPU")
def test_asking_for_a_missing_gpu_is_an_error():
    with pytest.raises(ValueError, match="no CUDA device"):
        lidbench.estimator("lidl:device=cuda").fit(draw("helix").points)


@pytest.mark.skipif(not torch.cuda.is_available(), reason="there is no GPU")
@pytest.mark.parametrize("name", ["lidl", "tangent", "mle"])
def test_runs_on_a_gpu(name):
    points = draw("swiss-roll:ambient=30").points
    assert lidbench.estimator(f"{name}:device=cuda").fit_predict(points).mean() == pytest.approx(2, abs=0.15)


@pytest.mark.parametrize(
    "name", ["lidl", "lidl-nsf", "lidl-gmm", "lidl-paper:flow=nsf:epochs=2", "lidl-glow", "tangent", "flipd"]
)
def test_a_saved_estimator_scores_new_points_alike(name, tmp_path):
    images = draw("blobs:size=8:dims=1-3:n=420").points.reshape(-1, 8, 8)
    points = images if name == "lidl-glow" else draw("mixture:dims=1-2:n=420:curved=true").points
    estimator = lidbench.estimator(f"{name}:steps=25").fit(points[:400])
    estimator.save(tmp_path / "saved")
    loaded = lidbench.estimator(name.partition(":")[0]).load(tmp_path / "saved")
    np.testing.assert_array_equal(loaded.predict(points[400:]), estimator.predict(points[400:]))
    with pytest.raises(ValueError, match="not NB"):
        lidbench.estimator("nb").load(tmp_path / "saved")


def test_a_saved_estimator_remembers_that_its_rows_are_normalised(tmp_path):
    points = draw("gaussian:dim=4:n=400").points
    fitted = lidbench.estimator("lidl-gmm:metric=cosine:components=8").fit(points)
    fitted.save(tmp_path / "saved")
    loaded = lidbench.estimator("lidl-gmm").load(tmp_path / "saved")
    np.testing.assert_allclose(loaded.predict(50 * points[:20]), fitted.predict(points[:20]), atol=1e-3)


def test_fitting_leaves_torch_s_global_state_alone():
    state = torch.get_rng_state()
    lidbench.estimator("lidl:steps=5").fit(draw("helix").points)
    assert torch.equal(state, torch.get_rng_state())


class TestGlow:
    @pytest.mark.parametrize("rotated", [False, True])
    def test_log_determinant_matches_autograd(self, rotated):
        directions = torch.linalg.qr(torch.randn(96, 96, dtype=torch.float64)).Q[: 96 * rotated]
        glow = shaken(Glow(torch.linspace(2, 0.1, 96), directions, (4, 8, 3), 2, 8), 0.05).double().eval()
        image, delta = torch.randn(96).double() / 3, torch.tensor([[0.1]]).double()
        jacobian = torch.autograd.functional.jacobian(lambda x: glow.to_noise(x[None], delta)[0][0], image)
        assert glow.to_noise(image[None], delta)[1].item() == pytest.approx(jacobian.slogdet()[1].item())

    @pytest.mark.parametrize("shape", [(8, 8), (5, 7), (6, 6, 3)])
    @pytest.mark.parametrize("noises", [0, 8])
    def test_matches_the_gaussian_closed_form_whatever_the_padding(self, shape, noises):
        random = np.random.default_rng(0)
        spreads = random.choice([0.001, 0.3, 1], size=np.prod(shape))
        points = random.normal(size=(2000, len(spreads))) * spreads
        images = points.reshape(-1, *shape)
        details = (
            lidbench.estimator("lidl-glow", steps=30, noises=noises)
            .fit(images)
            .predict(images[:100], details=True)
        )
        variances, delta = spreads**2, details["delta"][0] * np.ptp(points)
        expected = gaussian_lid(points[:100], variances, delta)
        if noises:  # the copies add the slope of −δ²/2(λ + δ²) on each axis
            expected -= (variances * delta**2 / (variances + delta**2) ** 2).sum()
        assert details["lid"].mean() == pytest.approx(expected.mean(), rel=0.03)

    def test_padding_adds_nothing_to_a_trained_flow(self):
        images = draw("blobs:size=8:dims=2:n=1000").points.reshape(-1, 8, 8)
        whole, cut = (
            lidbench.estimator("lidl-glow:steps=120").fit(each).predict(each[:200]).mean()
            for each in (np.pad(images, [(0, 0), (0, 4), (0, 4)]), np.pad(images, [(0, 0), (0, 1), (0, 1)]))
        )
        assert cut < whole + 1  # where 63 of its pixels are padding

    def test_data_that_is_not_images_is_skipped(self):
        with pytest.raises(lidbench.Unsupported, match="needs images"):
            lidbench.estimator("lidl-glow").fit(draw("helix").points)
