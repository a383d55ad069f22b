; Instructions that no compiler here emits, in free spacing and with forward references.

define { float, [2 x i13] } @aggregates({ float, [2 x i13] } %s, <4 x float> %v, i13) {
	%a = insertvalue {float,[2 x i13]} %s,i13 %0,1,0
	%b = extractvalue {float,[2 x i13]} %a,0 %c = insertelement <4 x float> %v, float %b, i8 3
	%d = shufflevector <4 x float> %c, <4 x float> undef,
	                   <2 x i32> <i32 7, i32 undef>   ; a comment
	%e = fcmp ninf nnan uno <2 x float> %d, zeroinitializer
	select <2 x i1> %e, <2 x float> %d, <2 x float> <float 1.5, float 2.5e+00>
	extractelement <2 x float> %2, i64 1
	%f = frem arcp fast float %3, %b
	%g = insertvalue {float,[2 x i13]} %a, float %f, 0
	ret {float,[2 x i13]} %g
}

define internal fastcc zeroext i8 @memory(i32 addrspace(3)* noalias align 4 %p, i16 signext %n) noinline "a"="b" {
  %generic = addrspacecast i32 addrspace(3)* %p to i32*
  %one = alloca i32, i32 1
  %many = alloca [2 x half], i16 %n, align 16
  %step = getelementptr [2 x half], [2 x half]* %many, i64 1, i16 %n
  %same = getelementptr i32, i32* %one
  %x = load atomic volatile i32, i32* %generic singlethread acquire, align 4
  store volatile i32 %x, i32* %same
  store atomic i32 %x, i32* %same release, align 4, !nontemporal !{i32 1}
  fence singlethread seq_cst
  %old = cmpxchg weak volatile i32 addrspace(3)* %p, i32 %x, i32 -1 acq_rel monotonic
  %min = atomicrmw volatile umin i32 addrspace(3)* %p, i32 7 monotonic
  %number = ptrtoint half* %step to i8
  %again = tail call fastcc zeroext i8 @memory(i32 addrspace(3)* nonnull %p, i16 signext 0) #7 cold
  call void (i8, ...) @log(i8 %number, double 1.0)
  %code = inttoptr i8 %again to void ()*
  call void %code()
  call i1 bitcast (void (i8, ...)* @log to i1 ()*)()
  ret i8 %number
}

define i32 @flow(i32 %n) {
  br label %late
loop:
  %i = phi i32 [%start, %late], [%next, %loop], [%next, %loop]
  %next = shl nsw nuw i32 %i, %start
  switch i32 %next, label %1 [i32 0, label %loop i32 -1, label %loop
                              i32 5, label %a.label.so.long.that.it.runs.past.the.comment.column]
  ret i32 %next
  unreachable
a.label.so.long.that.it.runs.past.the.comment.column:
  switch i1 true, label %1 []
late:
  %start = sdiv exact i32 %n, 2
  br label %loop
}

attributes #7 = { nounwind alignstack=8 }
declare void @log(i8, ...) #7
declare float @llvm.sqrt.f32(float)
declare void @llvm.memcpy.p0i8.p0i8.i32(i8*, i8*, i32, i32, i1)

!dx.version = !{!900}
!dx.valver = !{!901}
!dx.shaderModel = !{!902}
!dx.entryPoints = !{!903}
!900 = !{i32 1, i32 3}
!901 = !{i32 0, i32 0}
!902 = !{!"lib", i32 6, i32 3}
!903 = !{null, !"", null, null, null}

target triple = "dxil-ms-dx"
target datalayout = "e-m:e-p:32:32-i1:32-i8:32-i16:32-i32:32-i64:64-f16:32-f32:32-f64:64-n8:16:32:64"
