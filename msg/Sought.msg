string name  # of what the picture shows
Embedding embedding
