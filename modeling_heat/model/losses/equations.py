"""The parts of the loss. Shape letters are in `modeling_heat.py`."""

import torch
from torch import Tensor
from torch.nn import functional as F

UNKNOWN = -100  # a label that nobody gave; it contributes no loss
_TINY = 1e-7
_NEAR_WORDS = 4  # turns a mean over the words near an aspect into a sum over about this many
_EVIDENCE_POWER = 6  # how much a word's likelihood counts against its distance


def pool(attention: Tensor, states: Tensor) -> Tensor:
    """Σ attention_i states_i, from (P, T) and (P, T, ·)."""
    return torch.bmm(attention[:, None], states)[:, 0]


def softmax_aspect_loss(attention: Tensor, terms: Tensor) -> Tensor:
    """Equation 18 for each pair (P,): mean of −log αa over the term's tokens; zero without any."""
    gold = terms == 1
    return -(attention.clamp_min(1e-30).log() * gold).sum(-1) / gold.sum(-1).clamp_min(1)


def binary_losses(logits: Tensor, targets: Tensor) -> Tensor:
    """Binary cross-entropy of each element; zero where the target is unknown."""
    losses = F.binary_cross_entropy_with_logits(logits, targets.clamp_min(0).to(logits.dtype), reduction="none")
    return losses * (targets != UNKNOWN)


def bernoulli_aspect_loss(scores: Tensor, terms: Tensor, mask: Tensor) -> Tensor:
    """Equation 23 for each pair (P,): binary cross-entropy of αa, mean over the T tokens."""
    return (binary_losses(scores, terms) * mask).sum(-1) / mask.sum(-1)


def sentiment_loss(probabilities: Tensor, targets: Tensor, kind: str) -> Tensor:
    """Equation 19, or plain cross-entropy (a departure): mean over the rows of targets (Q, K) that are not zero."""
    labelled = targets.sum(-1, keepdim=True) > 0
    losses = -targets * probabilities.clamp_min(1e-30).log()
    if kind == "paper":
        losses = losses - (1 - targets) * (1 - probabilities).clamp_min(_TINY).log()
    return (losses * labelled).sum() / labelled.sum().clamp_min(1)


def label_targets(labels: Tensor, count: int) -> Tensor:
    """Label ids (Q,) as one-hot rows, zero where unknown. Rows of probabilities (Q, K) pass unchanged."""
    if labels.dim() == 2 and labels.is_floating_point():
        return labels
    labels = labels.reshape(-1)
    return F.one_hot(labels.masked_fill(labels == UNKNOWN, count), count + 1)[:, :count].float()


def evidence_loss(attention: Tensor, location: Tensor, votes: Tensor, targets: Tensor) -> Tensor:
    """For each pair (J,), a loss that pulls αs to nearby words that suggest the label on their own (not in the paper).

    `votes` (J, T, K) are each word's label logits without its context. They are trained as a bag of the words near
    the aspect. They get no gradient through αs, which could otherwise learn to signal "negative" by attending to "the".
    """
    location = location.detach()
    near = F.normalize(location.sqrt(), p=1, dim=-1)
    bag = F.cross_entropy(_NEAR_WORDS * (near[..., None] * votes).sum(1), targets, reduction="none")
    likelihood = (votes.detach().log_softmax(-1) * targets[:, None]).sum(-1)  # (J, T)
    wanted = (location.log() + _EVIDENCE_POWER * likelihood).softmax(-1)
    return bag - (wanted * attention.clamp_min(1e-30).log()).sum(-1)


def merge_passages(probabilities: Tensor, shares: Tensor, question: Tensor, count: int) -> Tensor:
    """Each question's verdict (Q, K): the mean over its passages, weighted by `shares`, as in the predictor."""
    merged = torch.zeros(count, probabilities.shape[1], dtype=probabilities.dtype, device=probabilities.device)
    return merged.index_add(0, question, probabilities * shares[:, None])
