rex64_layer(loader USES rex64_emu fmt::fmt-header-only)
