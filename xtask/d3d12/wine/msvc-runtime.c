/* The symbols that Rust's standard library for MSVC names and MinGW lacks. They serve only where panics abort. */

int _fltused;

/* MSVC's stack probe is MinGW's under another name. */
__asm__(".text\n.globl __chkstk\n__chkstk: jmp ___chkstk_ms\n");

/* The virtual table of `type_info`, which only unwinding reads. */
__asm__(".data\n.globl \"??_7type_info@@6B@\"\n\"??_7type_info@@6B@\": .quad 0\n.text\n");

/* ExceptionContinueSearch: no frame handles anything. */
int __CxxFrameHandler3(void)
{
    return 1;
}
