"""CudaDisassemble and CudaResources: cubins as text, for people."""

load(":files.bzl", "declare")
load(":run.bzl", "builder_args", "run_builder")

visibility("//cuda/...")

def disassemble(ctx, toolchain, cubin):
    """Declares a CudaDisassemble.

    Args:
      ctx: The rule's context.
      toolchain: The CUDA toolchain.
      cubin: The File.

    Returns:
      The File with its machine code as text.
    """
    output = ctx.actions.declare_file(cubin.basename.removesuffix(".cubin") + ".sass", sibling = cubin)
    tool = [toolchain.tools.nvdisasm] if toolchain.tools.nvdisasm else []
    args = builder_args(ctx).add(cubin, format = "--cubin=%s").add_all(tool, format_each = "--nvdisasm=%s")
    run_builder(ctx, "disassemble", args, mnemonic = "CudaDisassemble", doing = "Disassembling " + cubin.basename, inputs = [cubin] + tool, outputs = [output])
    return output

def list_resources(ctx, cubins, is_linked):
    """Declares a CudaResources.

    Args:
      ctx: The rule's context.
      cubins: A list of File.
      is_linked: Whether a device link wrote them.

    Returns:
      The File with a row for each kernel in them.
    """
    output = declare(ctx, "link/resources.txt" if is_linked else "resources.txt")
    args = builder_args(ctx).add_all(cubins, format_each = "--cubin=%s")
    run_builder(ctx, "resources", args, mnemonic = "CudaResources", doing = "Listing the resources of kernels", inputs = cubins, outputs = [output])
    return output
