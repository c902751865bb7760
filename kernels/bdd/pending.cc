// Opcodes that have no algorithm yet, and fail.
#include "kernels/machine/frame.h"

namespace hearth::kernels::bdd::apply {
HEARTH_FN Step ImpliesStep(Team team, Frame frame) { return Fail(team, frame, Error::kTooLarge); }
}
namespace hearth::kernels::bdd::rewrite {
HEARTH_FN Step ExistsStep(Team team, Frame frame) { return Fail(team, frame, Error::kTooLarge); }
}
namespace hearth::kernels::bdd::rewrite {
HEARTH_FN Step ForallStep(Team team, Frame frame) { return Fail(team, frame, Error::kTooLarge); }
}
namespace hearth::kernels::bdd::rewrite {
HEARTH_FN Step AndExistsStep(Team team, Frame frame) { return Fail(team, frame, Error::kTooLarge); }
}
namespace hearth::kernels::bdd::rewrite {
HEARTH_FN Step CofactorStep(Team team, Frame frame) { return Fail(team, frame, Error::kTooLarge); }
}
namespace hearth::kernels::bdd::rewrite {
HEARTH_FN Step ComposeStep(Team team, Frame frame) { return Fail(team, frame, Error::kTooLarge); }
}
namespace hearth::kernels::bdd::rewrite {
HEARTH_FN Step RenameStep(Team team, Frame frame) { return Fail(team, frame, Error::kTooLarge); }
}
namespace hearth::kernels::bdd::basic {
HEARTH_FN Step TopStep(Team team, Frame frame) { return Fail(team, frame, Error::kTooLarge); }
}
namespace hearth::kernels::bdd::support {
HEARTH_FN Step SupportStep(Team team, Frame frame) { return Fail(team, frame, Error::kTooLarge); }
}
namespace hearth::kernels::bdd::paths {
HEARTH_FN Step EvaluateStep(Team team, Frame frame) { return Fail(team, frame, Error::kTooLarge); }
}
namespace hearth::kernels::bdd::paths {
HEARTH_FN Step PickStep(Team team, Frame frame) { return Fail(team, frame, Error::kTooLarge); }
}
namespace hearth::kernels::bdd::paths {
HEARTH_FN Step CubesStep(Team team, Frame frame) { return Fail(team, frame, Error::kTooLarge); }
}
namespace hearth::kernels::bdd::count {
HEARTH_FN Step SampleStep(Team team, Frame frame) { return Fail(team, frame, Error::kTooLarge); }
}
namespace hearth::kernels::bdd::weigh {
HEARTH_FN Step WeighStep(Team team, Frame frame) { return Fail(team, frame, Error::kTooLarge); }
}
namespace hearth::kernels::bdd::listing {
HEARTH_FN Step ExportStep(Team team, Frame frame) { return Fail(team, frame, Error::kTooLarge); }
}
namespace hearth::kernels::bdd::order {
HEARTH_FN Step OrderStep(Team team, Frame frame) { return Fail(team, frame, Error::kTooLarge); }
}
namespace hearth::kernels::bdd::order {
HEARTH_FN Step SetOrderStep(Team team, Frame frame) { return Fail(team, frame, Error::kTooLarge); }
}
namespace hearth::kernels::bdd::order {
HEARTH_FN Step SiftStep(Team team, Frame frame) { return Fail(team, frame, Error::kTooLarge); }
}
namespace hearth::kernels::bdd::order {
HEARTH_FN Step AutoSiftStep(Team team, Frame frame) { return Fail(team, frame, Error::kTooLarge); }
}
namespace hearth::kernels::bdd::order {
HEARTH_FN Step GroupStep(Team team, Frame frame) { return Fail(team, frame, Error::kTooLarge); }
}
