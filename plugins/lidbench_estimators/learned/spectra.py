"""The eigenvalues of a denoiser's Jacobian J, which are near 1 along the manifold and near 0 across it.

For a Gaussian, J has the eigenvalues λ / (λ + σ²). They stand in for the axes that a network does not learn,
and for those that σ blurs away, so that only the leading eigenvalues are ever computed.
"""

import numpy as np
import torch
from torch import Tensor

from lidbench_estimators.arrays import FloatArray, blocks
from lidbench_estimators.learned.training import Network

BLURRED_AWAY = 0.01  # an axis with a Gaussian eigenvalue below this cannot hold a tangent direction
LEADING = 112  # the most eigenvalues found where many more axes are left
PASS_WORK = 10**9  # bounds the memory of the passes through a large network
PASS_ROWS = 4096  # backward passes made at once: enough to hide torch's overhead, few enough for the cache


def spectra(
    network: Network, values: FloatArray, variances: FloatArray, scales: FloatArray, leading: int = LEADING
) -> FloatArray:
    """The eigenvalues of (J + Jᵀ)/2, largest first, of shape (rows, scales, axes)."""
    gaussian = variances / (variances + scales[:, None] ** 2)
    found = np.tile(gaussian.astype(np.float32), (len(values), 1, 1))
    rows = min(PASS_ROWS, PASS_WORK // max(network.work, 1))
    for place, scale in enumerate(scales if network.trained else []):
        last_active = np.flatnonzero(gaussian[place] > BLURRED_AWAY).max(initial=0)
        active = min(int(last_active) + 1, network.axes)
        # Finding only some eigenvalues takes two passes for each, so it pays only where many are left out.
        count = active if active <= min(2.5 * leading, 1.5 * LEADING) else leading
        for block in blocks(len(values), count, rows):
            top = _leading(network, network.tensor(values[block]), float(scale), active, count)
            found[block, place, :count] = top
            found[block, place, count:active] = np.minimum(gaussian[place, count:active], top[:, :1])
    return np.sort(found)[..., ::-1]


def _leading(network: Network, values: Tensor, scale: float, active: int, count: int) -> FloatArray:
    values.requires_grad_()
    denoised = network.denoise(values, values.new_full((len(values), 1), scale))[:, :active]

    def times_jacobian(vectors: Tensor) -> Tensor:
        def pull(rows: Tensor) -> Tensor:
            return torch.autograd.grad(denoised, values, rows, retain_graph=True)[0][:, :active]

        products: Tensor = torch.vmap(pull, in_dims=1, out_dims=1)(vectors)
        return products

    basis = torch.eye(count, active, device=values.device).expand(len(values), -1, -1)
    jacobian = times_jacobian(basis)
    if count < active:  # one step of subspace iteration, from the widest axes
        basis = torch.linalg.qr(jacobian.mT).Q.mT
        jacobian = times_jacobian(basis) @ basis.mT
    symmetric = (jacobian + jacobian.mT).nan_to_num(0, 0, 0) / 2
    return np.asarray(torch.linalg.eigvalsh(symmetric).cpu())
