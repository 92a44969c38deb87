rex64_layer(host USES tl::expected)
