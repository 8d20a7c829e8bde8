/* The code that runs when the library is loaded and its devices are listed, all in one place. The system maps a file in
   pieces of up to 2 MiB, so LLVM's hundreds of static constructors would otherwise make a third of it resident. */
SECTIONS {
    .text.load : {
        *(.text.startup .text.startup.*)
        *(.text._ZN4llvm2cl* .text._ZNK4llvm2cl*)
        *(.text._ZNSt* .text._ZNKSt*)
        *libLLVMSupport.a:*(.text .text.*)
        *libLLVMTargetParser.a:*(.text .text.*)
    }
} INSERT AFTER .text;
