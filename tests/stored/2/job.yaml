inputs: [in]
output: set
strategy: regex
