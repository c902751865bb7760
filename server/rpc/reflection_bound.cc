#include "server/rpc/reflection_bound.h"

#include <grpcpp/server_builder.h>
#include <grpcpp/server_context.h>
#include <grpcpp/support/server_interceptor.h>

#include <memory>
#include <string_view>
#include <utility>
#include <vector>

#include "server/engine/budget.h"

namespace hearth::server {
namespace {

namespace hooks = grpc::experimental;

// It lasts as long as its call.
class ReflectionPlace final : public hooks::Interceptor {
 public:
  ReflectionPlace(Budget& streams, grpc::ServerContextBase& context)
      : place_(streams), context_(context) {}

  void Intercept(hooks::InterceptorBatchMethods* batch) override {
    const bool arrives = batch->QueryInterceptionHookPoint(
        hooks::InterceptionHookPoints::POST_RECV_INITIAL_METADATA);
    if (arrives && !place_.Add(1)) context_.TryCancel();
    batch->Proceed();
  }

 private:
  Charge place_;
  grpc::ServerContextBase& context_;
};

class ReflectionPlaces final : public hooks::ServerInterceptorFactoryInterface {
 public:
  hooks::Interceptor* CreateServerInterceptor(hooks::ServerRpcInfo* call) override {
    const char* const method = call->method();
    if (method == nullptr || !std::string_view(method).starts_with("/grpc.reflection.")) {
      return nullptr;
    }
    return new ReflectionPlace(streams_, *call->server_context());
  }

 private:
  Budget streams_{kReflectionStreams};
};

}  // namespace

void BoundReflection(grpc::ServerBuilder& builder) {
  std::vector<std::unique_ptr<hooks::ServerInterceptorFactoryInterface>> factories;
  factories.push_back(std::make_unique<ReflectionPlaces>());
  builder.experimental().SetInterceptorCreators(std::move(factories));
}

}  // namespace hearth::server
