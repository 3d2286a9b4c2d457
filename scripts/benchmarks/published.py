"""Other people's figures, in percent."""

# Cheng et al., CIKM 2017, Table 2 (sentences) and Table 3 (reviews).
PAPER = {
    "AT-BiGRU": {"rest14": 84.3, "rest15": 79.2, "rest16": 86.7, "lapt15": 84.3},
    "HEAT-BiGRU": {"rest14": 85.1, "rest15": 80.1, "rest16": 87.1, "lapt15": 84.9},
    "HEATB-BiGRU": {"rest14": 84.9, "rest15": 80.5, "rest16": 87.5, "lapt15": 85.1}
    | {"rest14-binary": 91.1, "rest15-binary": 83.4, "rest16-binary": 91.1, "lapt15-binary": 88.0}
    | {"rest15-reviews": 82.1, "rest16-reviews": 82.9, "lapt15-reviews": 82.4},
}
PAPER_BEST = {"rest14": 85.1, "rest15": 80.5, "rest16": 87.5, "lapt15": 85.1}
PAPER_BEST |= {"rest15-reviews": 82.1, "rest16-reviews": 83.0, "lapt15-reviews": 82.4}

# Jiang et al., EMNLP 2019, Table 3.
CROSS_ENCODER = {"rest14": 90.4, "mams": 78.3, "rest14-terms": 84.5, "mams-terms": 82.2}
CAPSNET_BERT = {"rest14": 91.4, "mams": 79.5}
