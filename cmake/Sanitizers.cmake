option(REX64_SANITIZE "Build with AddressSanitizer and UndefinedBehaviorSanitizer" OFF)

if(REX64_SANITIZE)
  add_compile_definitions(REX64_SANITIZED _GLIBCXX_ASSERTIONS)
  add_compile_options(-fsanitize=address,undefined -fno-sanitize-recover=all -fno-omit-frame-pointer)
  add_link_options(-fsanitize=address,undefined)
endif()
