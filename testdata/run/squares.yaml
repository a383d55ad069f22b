Shaders:
  - { Stage: Compute, Entry: main }
Buffers:
  - { Name: In, Format: Float32, Data: [ 1, -2, 0.5, 1e10 ] }
  - { Name: Out, Format: Float32, FillSize: 16 }
  - { Name: Squares, Format: Float32, Data: [ 1, 4, 0.25, 1e20 ] }
Results:
  - { Result: Test, Rule: BufferFloatULP, ULPT: 1, Actual: Out, Expected: Squares }
DescriptorSets:
  - Resources:
      - { Name: In, Kind: ByteAddressBuffer, DirectXBinding: { Register: 0, Space: 0 } }
      - { Name: Out, Kind: RWByteAddressBuffer, DirectXBinding: { Register: 0, Space: 0 } }
