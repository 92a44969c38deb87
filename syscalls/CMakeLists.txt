rex64_layer(syscalls USES rex64_loader)
