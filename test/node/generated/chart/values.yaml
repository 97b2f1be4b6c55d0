tag: "1"
connectTimeout: 30
