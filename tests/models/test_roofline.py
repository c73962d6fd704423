"""Predicted serving speed, against published throughputs and the limits of the hardware."""

import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st
from msgspec.structs import replace

from scalecalc.library import catalogue
from scalecalc.models.roofline import Roofline, typical_cache_elements
from scalecalc.models.speed import typical_attention_flops

gpu = catalogue.gpu_by_key
H100 = gpu("h100-sxm")


def seconds(params, chip=H100, bits=8, gpus=1.0, sparsity=1.0, request=(1000.0, 250.0)):
    cache = typical_cache_elements(params, sum(request))
    attention = typical_attention_flops(params, request[0])
    model = Roofline(chip, bits, params, sparsity, cache, attention, *request)
    return model.gpu_seconds(gpus)


def test_the_typical_cache_is_near_llama_3s():
    for params, layers in (8e9, 32), (70e9, 80), (405e9, 126):
        real = layers * 2 * 8 * 128 * 1000  # 8 key-value heads of 128
        assert typical_cache_elements(params, 1000) == pytest.approx(real, rel=0.2)


def test_deepseeks_own_fleet_is_within_a_factor_of_two():
    # A day of DeepSeek-V3 in production, which no constant was fitted on: 226.75 nodes of 8 H800s
    # read 266B tokens that were not cached and wrote 168B, at a mean length of 4,989.
    per_input, per_output = seconds(37e9, gpu("h800"), 8, 16.0, 671 / 37, (4500.0, 1000.0))
    gpus = (266e9 * per_input + 168e9 * per_output) / 86_400
    assert 0.5 < gpus / (226.75 * 8) < 2


@given(
    chip=st.sampled_from(catalogue.gpus()),
    bits=st.sampled_from([16, 8, 4]),
    gpus=st.sampled_from([1.0, 2.0, 3.0, 8.0, 1024.0]),
    sparsity=st.floats(1, 100),
    request=st.tuples(st.floats(0, 1e6), st.floats(0, 1e6)),
)
def test_a_larger_model_costs_more_and_nothing_beats_the_peak(chip, bits, gpus, sparsity, request):
    params = np.geomspace(1e4, 1e15, 60)
    at_peak = 2 * params / (1e12 * (chip.fp8_tflops or chip.tflops))
    for per_token in seconds(params, chip, bits, gpus, sparsity, request):
        assert (per_token > at_peak).all()
        assert (per_token[1:] >= per_token[:-1]).all()


def test_what_does_not_fit_is_infinite():
    assert seconds(70e9, bits=16) == (np.inf, np.inf)  # 140 GB of weights in 80
    assert np.isfinite(seconds(70e9, bits=16, gpus=2.0)).all()
    assert seconds(8e9, request=(2e6, 1.0)) == (np.inf, np.inf)  # 131 GB of cache
    assert seconds(3e9, sparsity=40.0) == (np.inf, np.inf)  # idle experts take memory too


@pytest.mark.parametrize("bits", [16, 8, 4])
def test_weights_in_four_fifths_of_memory_leave_room_for_requests(bits):
    assert np.isfinite(seconds(0.8 * 80e9 * 8 / bits, bits=bits)).all()


def test_a_lone_request_reads_every_weight_for_each_token():
    _, per_output = Roofline(H100, 16, 30e9, 1.0, 5.5e9, 0.0, 0.0, 1000.0).gpu_seconds(1.0)
    assert 1 < per_output / (60e9 / 3350e9) < 1.5


def test_sizes_and_counts_broadcast():
    params, counts = np.array([1e9, 70e9, 405e9]), np.array([[1.0], [8.0]])
    table = np.array(seconds(params, gpus=counts))
    assert table.shape == (2, 2, 3)
    assert table[:, 1, 2] == pytest.approx(seconds(405e9, gpus=8.0))


def test_a_request_may_be_all_input_or_all_output():
    for request, nearly in ((1000.0, 0.0), (1000.0, 1.0)), ((0.0, 1000.0), (1.0, 1000.0)):
        assert seconds(8e9, request=request) == pytest.approx(
            seconds(8e9, request=nearly), rel=0.01
        )


def test_a_tiny_model_is_held_back_by_the_engine():
    per_input, per_output = seconds(1e4, request=(1.0, 1.0))
    assert 1 / per_input < 1e7
    assert 1 / per_output < 2e6


def test_eight_bits_without_fp8_save_memory_and_no_compute():
    (input_16, output_16), (input_8, output_8) = (
        seconds(8e9, gpu("a100-80"), bits) for bits in (16, 8)
    )
    assert input_8 == input_16
    assert output_8 < output_16
    assert seconds(8e9, bits=8)[0] < 0.6 * seconds(8e9, bits=16)[0]


def test_an_unknown_bandwidth_is_taken_in_proportion_to_the_peak():
    unknown = replace(H100, bandwidth_gb_s=None)
    assert seconds(8e9, unknown) == pytest.approx(seconds(8e9), rel=0.05)
    assert seconds(8e9, replace(H100, bandwidth_gb_s=1000.0))[1] > 2 * seconds(8e9)[1]
