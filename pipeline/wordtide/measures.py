"""The measures by name. Light to import: settings and the command line need only the names."""

METRICS = ("minkowski", "euclidean", "manhattan", "cosine", "pearson", "spearman", "dtw")

DESCRIPTIONS = {
    "relatedness": "Blend of the co-movement and context signals that both words have",
    "comovement_books": "Cosine of the words' year-to-year wobble in books, -1 to 1",
    "comovement_views": "Cosine of the articles' day-to-day wobble in page views, -1 to 1",
    "context": "Cosine of the company that the words keep in 2-grams, -1 to 1",
    "twsr_books": "TWSR from the yearly series, 0 to 10",
    "twsr_views": "TWSR from the daily series, 0 to 10",
    "twsr_mean": "TWSR from the mean of the two distances, 0 to 10",
    "twsr": "TWSR from the weighted mean of the two distances, 0 to 10",
    "twsr_senses": "TWSR from the daily series of the closest pair of senses, 0 to 10",
    "cooccurrence": "Share of periods in which the words were printed side by side, 0 to 1",
    "jaccard": "Matches side by side over matches of either word, 0 to 1",
    "dice": "Twice the matches side by side over the sum of the words' matches, 0 to 1",
    "overlap": "Matches side by side over the rarer word's matches, 0 to 1",
    "pmi": "Pointwise mutual information in bits; NULL if never seen side by side",
}
MEASURES = tuple(DESCRIPTIONS)
# These come from 2-gram counts, in SQL. The others come from vectors.
BIGRAM_MEASURES = ("cooccurrence", "jaccard", "dice", "overlap", "pmi")
# A phrase with no series of its own has these, from the vectors of its words.
COMPOSED_MEASURES = ("relatedness", "comovement_books", "context")
COMPOSED_NOTE = "a phrase is scored from its words"
HIGHEST = {name: 10 if name.startswith("twsr") else 1 for name in MEASURES if name != "pmi"}
