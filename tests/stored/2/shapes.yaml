types: {IP_ADDRESS: prefix-preserving, UUID: stand-in, PORT: stand-in}
