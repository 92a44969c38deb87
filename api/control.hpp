// The public Control of a kernel.
#pragma once

#include <memory>

#include "rex64/control.hpp"

namespace rex64::sys {
class Kernel;
}

namespace rex64::api {

std::unique_ptr<Control> make_control(sys::Kernel& kernel);

}  // namespace rex64::api
