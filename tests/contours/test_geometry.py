import numpy as np
import pytest
import shapely
from hypothesis import given
from hypothesis import strategies as st

from diatomgui.core.contours import editing, geometry
from diatomgui.core.contours.upright import Frame
from diatomgui.core.errors import InputError
from diatomgui.core.imaging import synthetic

seeds = st.integers(0, 10**6)
ELLIPSE = geometry.ellipse(40, 150, 128) + 300


def valve(seed, form=None):
    rng = np.random.default_rng(seed)
    return synthetic.random_valve(
        synthetic.FORMS[form or rng.choice(list(synthetic.FORMS))], (500, 400), 0.1, rng
    )


@given(seeds, st.booleans())
def test_upright_puts_the_broader_pole_up_and_never_mirrors(seed, turned):
    outline = valve(seed, "gomphonemoid").outline
    local = Frame.around(outline, turned).to_local(outline)
    quarter = np.ptp(local[:, 1]) / 4
    assert (
        np.ptp(local[local[:, 1] < -quarter, 0]) > np.ptp(local[local[:, 1] > quarter, 0])
    ) != turned
    assert geometry.signed_area(local) == pytest.approx(geometry.signed_area(outline))


@given(seeds)
def test_a_patch_shows_the_pixels_where_its_matrix_says(seed):
    frame = Frame.around(valve(seed).outline)
    x, y = np.meshgrid(np.arange(1000, dtype=np.float32), np.arange(800, dtype=np.float32))
    wanted = geometry.transform(np.array([[3.0, 17.0]]), frame.matrix((40, 12)))[0]
    assert [frame.cut(axis, (40, 12))[17, 3] for axis in (x, y)] == pytest.approx(wanted, abs=0.1)


@given(seeds, st.integers(0, 255), st.floats(-300, 300), st.floats(-300, 300))
def test_any_drag_moves_its_vertex_and_ends_as_a_simple_outline(seed, vertex, dx, dy):
    outline = editing.pliable(valve(seed).outline)
    moved = editing.dragged(outline, vertex, np.array([dx, dy]), 60)
    assert moved[vertex] == pytest.approx(outline[vertex] + [dx, dy])
    assert np.array_equal(moved[vertex - 128], outline[vertex - 128])
    assert np.hypot(*(moved - outline)[vertex - 1]) >= 0.9 * np.hypot(dx, dy) - 1e-9
    assert shapely.Polygon(editing.tidied(moved)).is_valid


@given(seeds, st.floats(-0.3, 0.3))
def test_splitting_and_merging_gives_the_outline_back(seed, place):
    outline = valve(seed).outline
    box = Frame.around(outline)
    pieces = editing.split(
        outline, box.to_image(np.array([[-1, place], [1, place]]) * [box.width, box.length])
    )
    assert len(pieces) == 2 and sum(map(geometry.area, pieces)) == pytest.approx(
        geometry.area(outline), rel=0.01
    )
    assert geometry.overlap(editing.merged(pieces), outline)[0] > 0.97


@pytest.mark.parametrize("step", [1, -1])
def test_redrawing_replaces_only_the_stretch_between_the_crossings(step):
    stroke = np.linspace([330, 150], [330, 450], 30)[::step]
    redrawn = editing.redrawn(ELLIPSE, stroke)
    assert redrawn[:, 0].max() == pytest.approx(330, abs=1) and redrawn[
        :, 0
    ].min() == pytest.approx(260, abs=0.1)


def test_mirroring_restores_the_hidden_half():
    bitten = editing.redrawn(ELLIPSE, np.linspace([315, 100], [315, 500], 30))
    whole = editing.mirrored(
        bitten, np.array([300, 150]), np.array([300, 450]), np.array([280, 300])
    )
    assert geometry.overlap(bitten, ELLIPSE)[0] < 0.8 < 0.97 < geometry.overlap(whole, ELLIPSE)[0]


@pytest.mark.parametrize(
    "points", [[], [[0, 0], [9, 9]], [[0, 0], [5, 5], [9, 9]], [[0, 0], [9, np.nan], [0, 9]]]
)
def test_what_encloses_nothing_is_refused(points):
    with pytest.raises(InputError):
        editing.tidied(points)
