networks: [10.20.0.0/16, 198.51.100.0/28]
domains: [zorvia.example, zorvia.lan]
brands: [Zorvia Foods]
hosts: ["zf-ws-####"]
staff_numbers: ["ZF#####"]
assets: assets.csv
staff: staff.csv
