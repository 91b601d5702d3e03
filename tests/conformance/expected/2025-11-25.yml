# With `deprecated` nothing is excused. Naming this file makes a warning a failure.
server: []
